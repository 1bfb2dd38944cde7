"""The state that fork would have given a worker, for a worker that is spawned in its place.

The parent writes its program's globals and class attributes, and the process itself, as one graph
(`writer`). The worker never runs the script. It imports the user's modules (`importing`), and puts those
values in place (`reader`). "The program" is the script and the user's own modules, as against libraries.
"""
