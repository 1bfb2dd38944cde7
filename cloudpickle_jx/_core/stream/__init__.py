"""A stream's bytes: holding them, what goes around the engine's pickle, and the memo that they fill."""
