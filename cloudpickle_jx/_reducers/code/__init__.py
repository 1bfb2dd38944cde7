"""Code objects: what they reach, what they do, where their source is, and how they are written."""
