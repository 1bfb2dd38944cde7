"""CPython's own tests of multiprocessing, for the start method that START_METHOD names."""

import os

from test import _test_multiprocessing

_test_multiprocessing.install_tests_in_module_dict(globals(), os.environ.get("START_METHOD", "fork"))
