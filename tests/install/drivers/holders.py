"""Importable, because Dask's token of a class in a script differs between processes, with or without Java."""

import dataclasses


@dataclasses.dataclass
class Settings:
    size: object


class Holder:
    def __init__(self, value):
        self.value = value
