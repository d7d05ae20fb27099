"""Random work in a used file. It runs in a process of its own, and in a real window, so it imports no pytest."""
