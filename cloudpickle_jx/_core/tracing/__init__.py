"""Passes over a graph that write nothing: to look ahead, and to say where an object is."""
