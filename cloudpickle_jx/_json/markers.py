"""What JSON cannot say is written as an object with this key, whose value is one of the kinds."""

MARKER = "__cloudpickle_jx__"

TUPLE = "tuple"
#: A dict with keys that are not strings, or with the marker among them.
DICT = "dict"
FLOAT = "float"
#: A container that stands elsewhere in the document.
SAME = "same"
#: Anything else. The first of these holds the pickle of them all.
OBJECT = "object"
