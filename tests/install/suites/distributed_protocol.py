"""Prints the cases that hold after distributed has sent them. With an argument, it does so under install()."""

import contextlib
import json
import sys

from distributed.protocol import dumps, loads, to_serialize
from python_cases import CASES
from support import define, start_jvm

import cloudpickle_jx

if sys.argv[1:]:
    cloudpickle_jx.install()
    start_jvm()
holding = []
for name, (source, check) in CASES.items():
    with contextlib.suppress(Exception):
        define(check, got=loads(dumps({"data": to_serialize(define(source)["obj"])}))["data"])
        holding.append(name)
print(json.dumps(holding))
