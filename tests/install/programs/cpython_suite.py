"""CPython's own tests of multiprocessing, under install(). Run it with `python -m unittest`.

START_METHOD names the method that they choose.
"""

import os

from test import _test_multiprocessing

import cloudpickle_jx

cloudpickle_jx.install()
_test_multiprocessing.install_tests_in_module_dict(globals(), os.environ.get("START_METHOD", "fork"))
