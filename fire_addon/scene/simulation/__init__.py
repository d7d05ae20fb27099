"""Simulate Flames: reads a scene for a simulation, and shows the result."""
