"""Java packages and classes by value: their class files travel in the stream, as a jar."""
