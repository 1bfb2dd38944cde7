"""Java objects on both sides of a stream, and in `copy`."""
