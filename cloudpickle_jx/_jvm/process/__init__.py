"""Describing, starting and leaving a JVM; fork and signals."""
