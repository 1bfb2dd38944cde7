"""A toy worker engine, which knows nothing of cloudpickle_jx. It runs each call in a new process."""

import pickle
import subprocess
import sys

is_child = False


def serialize(obj):
    return pickle.dumps(obj)


def greeting():
    """A pickle that each child loads first."""
    return pickle.dumps(None)


def run(function, *arguments):
    command = [sys.executable, "-c", "import errand; errand.serve()"]
    request = greeting() + serialize((function, arguments))
    return pickle.loads(
        subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True, timeout=100).stdout
    )


def serve():
    global is_child
    is_child = True
    pickle.load(sys.stdin.buffer)
    function, arguments = pickle.load(sys.stdin.buffer)
    sys.stdout.buffer.write(serialize(function(*arguments)))
