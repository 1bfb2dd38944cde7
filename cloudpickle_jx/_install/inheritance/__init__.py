"""What a forked worker would have had of its parent, for a worker that is spawned in its place.

The parent writes its program's globals and class attributes, and the process itself, as one graph
(`writer`). The worker imports the program again (`reimport`) and puts those values in place (`reader`).
"""
