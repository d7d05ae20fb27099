"""Pictures of a simulated fire through a shot's camera."""
