"""JSON that loads as what was saved. Plain values stay readable; the rest is embedded as a pickle.

Loading a document with embedded objects runs code, exactly as loading a pickle does.
"""

from __future__ import annotations

import json
from typing import IO, Any

from cloudpickle_jx._json import MARKER
from cloudpickle_jx._json.decoding import Decoder
from cloudpickle_jx._json.encoding import Encoder

__all__ = ["dump", "dumps", "load", "loads"]


def dumps(obj: Any, **options: Any) -> str:
    """Takes json.dumps's options. The output is strict JSON whatever `allow_nan` says.

    A `default` function, or the one of `cls`, gets the first say on objects that are not plain.
    """
    cls = options.pop("cls", None) or json.JSONEncoder
    writer = cls(**{**options, "allow_nan": False})
    has_default = options.get("default") is not None or cls.default is not json.JSONEncoder.default
    return writer.encode(Encoder(writer.default if has_default else None).document_for(obj))


def dump(obj: Any, fp: IO[str], **options: Any) -> None:
    """Like `dumps`. A dump that fails writes nothing."""
    fp.write(dumps(obj, **options))


def loads(s: str | bytes | bytearray, **options: Any) -> Any:
    """Takes json.loads's options. Load only documents that you trust."""
    # Windows editors add a byte order mark, which json accepts in bytes only.
    text = s.removeprefix("\ufeff") if isinstance(s, str) else s
    marked = []

    def notice(mapping: dict[str, Any]) -> dict[str, Any]:
        if MARKER in mapping:
            marked.append(mapping)
        return mapping

    reader: Any = (options.pop("cls", None) or json.JSONDecoder)(**options)
    parsers = {
        name: getattr(reader, name) for name in ("parse_float", "parse_int", "parse_constant", "strict")
    }
    document = json.loads(text, object_hook=notice, **parsers)
    if marked:
        return Decoder(document, marked, reader.object_hook, reader.object_pairs_hook).value()
    has_hooks = reader.object_hook or reader.object_pairs_hook
    if type(reader) is json.JSONDecoder and not has_hooks:
        return document
    return json.loads(text, cls=lambda: reader)  # type: ignore[arg-type]


def load(fp: IO[Any], **options: Any) -> Any:
    """Like `loads`, from a file."""
    return loads(fp.read(), **options)
