"""What burns: one class for each kind of source, and points on surfaces."""
