"""The bodies of the functions in format.py that need no JVM. They run only while a stream loads."""
