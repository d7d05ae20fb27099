"""One simulated fire for a whole burning scene."""
