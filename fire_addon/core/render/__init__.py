"""A frame of volume and a view go in; layers of light come out. Or grids, for a renderer that is not ours."""
