"""install(): how patches are made and taken back, multiprocessing's messages, and how a worker starts."""
