"""install(): patches of other libraries, and how a worker starts."""
