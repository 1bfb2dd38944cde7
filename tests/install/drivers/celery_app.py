"""The app, and as a script its client. Every task gets a new child, whose parent by then has a JVM."""

import os
import subprocess
import sys

import jobs
from celery import Celery
from support import J, start_jvm

import cloudpickle_jx

cloudpickle_jx.install()
if os.environ.get("JVM_AT_IMPORT"):
    start_jvm()

app = Celery("celery_app", broker="filesystem://", backend=f"file://{os.getcwd()}")
folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), "queue")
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


def main():
    os.mkdir("queue")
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
            if not os.environ.get("JVM_AT_IMPORT"):
                start_jvm()
            game, picker = jobs.pair()
            for _ in range(2):
                assert jobs.is_pair(*run.delay(jobs.echo, game, picker=picker).get(60, interval=0.05))
            error = jobs.caught(lambda: run.delay(jobs.throw, game).get(60, interval=0.05))
            assert isinstance(error, J("zoo.Plain").Trouble) and jobs.is_trouble(error), repr(error)
        finally:
            worker.terminate()


if __name__ == "__main__":
    main()
