"""The pickler/unpickler pairs that ship."""
