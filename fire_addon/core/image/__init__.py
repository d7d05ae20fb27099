"""Pictures of fire: layers of light, palettes, resampling, fading loops, and what the two flat solvers share."""
