"""Gives Linux the two things that set macOS apart for workers: spawn is the default, and there is no /proc."""

import multiprocessing.context
import os
import sys


def is_in_proc(path):
    return isinstance(path, str) and path.startswith("/proc")


def hide_proc(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and is_in_proc(arguments[0]):
        raise FileNotFoundError(arguments[0])


stat = os.stat
os.stat = lambda path, **options: stat("/nowhere" if is_in_proc(path) else path, **options)
sys.addaudithook(hide_proc)
multiprocessing.context._default_context._default_context = multiprocessing.get_context("spawn")
multiprocessing.get_all_start_methods = lambda: ["spawn", "fork", "forkserver"]
