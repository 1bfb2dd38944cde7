"""A digest of a graph's values and code, for the keys of caches."""

from __future__ import annotations


def fingerprint(obj: object) -> str:
    """64 hexadecimal digits that are the same in every process for the same values and code.

    Raises RefusedError for what cannot be pickled.
    """
    # Imported here because hashlib loads OpenSSL, which a worker that never hashes need not wait for.
    from cloudpickle_jx._fingerprint.parts import refuse
    from cloudpickle_jx._fingerprint.walk import Walk

    try:
        return Walk(obj).digest().hex()
    except Exception:
        refuse(obj)
        raise
