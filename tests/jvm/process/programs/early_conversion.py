"""Registers a conversion before install(), and no task names this module."""

import jpype


@jpype.JConversion("java.time.Duration", exact=complex)
def to_duration(cls, number):
    return cls.ofSeconds(int(number.real))
