"""The document format of cloudpickle_jx.json: what JSON cannot say is an object with the marker as a key.

The marker's value is "tuple", "float", "dict" (for keys that JSON cannot hold), "same" (a container that
stands elsewhere in the document) or "object" (anything else; the first holds the pickle of them all).
"""

MARKER = "__cloudpickle_jx__"
