"""The one line by which a program's runs differ. PROGRAM_MODE is "stock", "install" or "jvm"."""

import os


def start():
    mode = os.environ["PROGRAM_MODE"]
    if mode != "stock":
        import cloudpickle_jx

        cloudpickle_jx.install()
    if mode == "jvm":
        import jpype

        jpype.isJVMStarted() or jpype.startJVM()
