"""The app, and as a script its client. Every task gets a new child, whose parent by then has a JVM."""

import contextlib
import os
import subprocess
import sys

import jobs
import psutil
from celery import Celery
from support import start_jvm

import cloudpickle_jx

#: What the worker does as it imports the app.
AT_IMPORT = os.environ["AT_IMPORT"].split()
if "install" in AT_IMPORT or __name__ == "__main__":
    cloudpickle_jx.install()
if "start" in AT_IMPORT or __name__ == "__main__":
    start_jvm()

app = Celery("celery_app", broker="filesystem://", backend=f"file://{os.getcwd()}")
folders = {"data_folder_out": "outbox", "data_folder_in": "queue", "control_folder": "control"}
app.conf.update(
    broker_transport_options={**folders, "polling_interval": 0.05},
    task_serializer="pickle",
    result_serializer="pickle",
    accept_content=["pickle"],
    worker_max_tasks_per_child=1,
)


@app.task(name="run")
def run(function, *arguments, **options):
    return function(*arguments, **options)


def call(*arguments, **options):
    result = run.delay(*arguments, **options)
    # The broker makes a message's file before it writes it, and a worker that finds it empty dies.
    for name in os.listdir("outbox"):
        os.rename(os.path.join("outbox", name), os.path.join("queue", name))
    return result.get(60, interval=0.05)


def check_with_install():
    game, picker = jobs.pair()
    for _ in range(2):
        assert jobs.is_pair(*call(jobs.echo, game, picker=picker))
    assert jobs.is_trouble(jobs.caught(lambda: call(jobs.throw, game)))


def check_without_install():
    """The first child is older than its parent's JVM. The next is forked from it, and says so."""
    assert jobs.is_pair(*call(jobs.echo, *jobs.pair()))
    assert "does not survive fork" in str(jobs.caught(lambda: call(jobs.echo, *jobs.pair())))
    assert call(abs, -1) == 1


def kill(worker):
    """Celery's warm shutdown can wait for ever for a child that starts just then, with or without Java."""
    worker.suspend()
    for each in [*worker.children(), worker]:
        with contextlib.suppress(psutil.NoSuchProcess):
            # A tracker ends by itself, once it has removed the pool's semaphores.
            if "_tracker import" not in " ".join(each.cmdline()):
                each.kill()


def main():
    for folder in folders.values():
        os.mkdir(folder)
    command = (
        "-m celery -A celery_app worker -P prefork -c 1 --without-mingle --without-gossip -n w@localhost"
    )
    environment = {
        **os.environ,
        "C_FORCE_ROOT": "1",
        "PYTHONPATH": os.pathsep.join([os.path.dirname(__file__), os.environ["PYTHONPATH"]]),
    }
    with subprocess.Popen([sys.executable, *command.split()], env=environment) as worker:
        try:
            check_with_install() if "install" in AT_IMPORT else check_without_install()
        finally:
            kill(psutil.Process(worker.pid))


if __name__ == "__main__":
    main()
