"""A stream's bytes: holding them, what goes around the graph's pickle, and the memo that they fill."""
