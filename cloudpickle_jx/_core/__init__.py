"""One dump and one load: pickler, unpickler, memo, framing and error paths."""
