"""The names that a stored burn, the Fire modifier and the shaders share."""

EXPOSURE, REST, WET = "fire_exposure", "fire_rest", "fire_wet"
OVERLAY = "fire_overlay"
SOAKING_FRAMES = 8


def solved(name: str) -> str:
    """The attribute of the hidden data mesh that holds one column of a solve."""
    return f"fire_solved_{name}"
