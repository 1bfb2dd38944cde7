"""Generated classes and modules: in no respect is cloudpickle's copy nearer the original than ours."""

import json
import os
from pathlib import Path

from hypothesis import given, settings
from subjects import IMPORTING, MODULES, programs

WRITING = """
    import json, cloudpickle, cloudpickle_jx
    from subjects import PREAMBLE, behaviour
    from support import define
    def attempt(dumps, obj):
        try: return dumps(obj)
        except Exception: return None
    originals, streams = [], []
    for source in json.loads(Path("programs").read_text()):
        obj = attempt(lambda source: define(source)["obj"], PREAMBLE + source)
        streams.append([obj if obj is None else attempt(each.dumps, obj) for each in (cloudpickle, cloudpickle_jx)])
        originals.append(behaviour(obj))
    Path("streams").write_bytes(pickle.dumps(streams))
    print(json.dumps(originals))
"""
LOADING = """
    import json
    from subjects import behaviour
    sys.modules["cloudpickle_jx"] = None
    def seen(data):
        try: return behaviour(pickle.loads(data))
        except Exception: return None
    print(json.dumps([seen(pair[{}]) for pair in pickle.loads(Path("streams").read_bytes())]))
"""


def test_our_copy_is_the_same_or_nearer(script):
    sources = []

    @settings(max_examples=8 * settings().max_examples)
    @given(programs())
    def collect(source):
        sources.append(source)

    collect()
    for name, text in {**MODULES, "programs": json.dumps(sources)}.items():
        script.write(name, text)
    finding = f"sys.path.append({os.fspath(Path(__file__).parent)!r}); {IMPORTING}"
    originals, theirs, ours = (
        json.loads(script(finding, step).stdout) for step in (WRITING, LOADING.format(0), LOADING.format(1))
    )
    assert sum(map(bool, theirs)) > len(sources) // 2
    further = {
        source: our
        and {
            name: (answer, our[name])
            for name, answer in their.items()
            if original[name] == answer != our[name]
            # What a class's own pair of hooks does is right, though cloudpickle may never call them.
            if not (name == "notes" and "__getstate__" in source and "__setstate__" in source)
        }
        for source, original, their, our in zip(sources, originals, theirs, ours)
        if their
    }
    faults = [f"{source}{answers}" for source, answers in further.items() if answers != {}]
    assert not faults, "\n\n".join(faults)
    assert sum(map(dict.__eq__, originals, [each or {} for each in ours])) > sum(
        map(dict.__eq__, originals, [each or {} for each in theirs])
    )
