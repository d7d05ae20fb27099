"""The gas solver. Emitters, obstacles and forces go in; frames of volume come out. It knows no camera or preset."""
