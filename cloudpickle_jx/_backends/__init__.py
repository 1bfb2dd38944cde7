"""The registry of matched pickler/unpickler pairs, and the pairs that ship."""
