"""Runs pytest with these arguments, under install() and with a JVM running."""

import sys

import pytest
from support import start_jvm

import cloudpickle_jx

if __name__ == "__main__":
    cloudpickle_jx.install()
    start_jvm()
    sys.exit(pytest.main(["-p", "no:faulthandler", "-p", "no:cacheprovider", *sys.argv[1:]]))
