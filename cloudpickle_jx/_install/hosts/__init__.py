"""The hosts that ship, one file per library. Each file is imported only once its library has been."""

from __future__ import annotations

from cloudpickle_jx._install.registry import register_host

#: The module to wait for, and its host in this package.
_HOSTS = (
    ("cloudpickle", "cloudpickle:patch"),
    ("faulthandler", "faulthandler:patch"),
    ("multiprocessing", "multiprocessing:Multiprocessing"),
    ("concurrent.futures.process", "concurrent_futures:Executors"),
    ("loky.backend.reduction", "loky:patch"),
    ("joblib.externals.loky.backend.reduction", "loky:patch"),
    ("joblib.pool", "joblib:patch_pool"),
    ("gymnasium.vector.async_vector_env", "gymnasium:AsyncVectorEnv"),
    ("gymnasium.envs.registration", "gymnasium:Registry"),
    ("stable_baselines3.common.save_util", "stable_baselines3:patch"),
    ("torch.utils.data._utils.signal_handling", "torch:patch_signals"),
    ("torch", "torch:Torch"),
    ("sys", "library_state:Interpreter"),
    ("copyreg", "library_state:Copyreg"),
    ("csv", "library_state:Csv"),
    ("decimal", "library_state:Decimal"),
    ("logging", "library_state:Logging"),
    ("matplotlib", "library_state:Matplotlib"),
    ("numpy", "library_state:Numpy"),
    ("pandas", "library_state:Pandas"),
    ("socket", "library_state:Socket"),
    ("signal", "library_state:Signal"),
    ("warnings", "library_state:Warnings"),
    ("distributed.protocol", "dask:Distributed"),
    ("ray.cloudpickle", "ray:patch_pickler"),
    ("ray._private.worker", "ray:Worker"),
    ("joblib.hashing", "joblib_hashing:patch"),
    ("dask.tokenize", "dask_tokens:patch"),
    ("dask.base", "dask_tokens:patch_base"),
    ("partd.python", "partd:patch"),
    ("pyspark.cloudpickle", "pyspark:Spark"),
    ("celery.concurrency.prefork", "celery:Prefork"),
    ("celery.worker.request", "celery:patch_request"),
    ("billiard", "multiprocessing_forks:BILLIARD"),
    ("billiard.pool", "billiard_pool:patch"),
    ("multiprocess", "multiprocessing_forks:MULTIPROCESS"),
    ("multiprocess.pool", "multiprocess_pool:patch"),
    ("multiprocess.queues", "multiprocessing_forks:patch_queues"),
    ("mpire.pool", "mpire:patch"),
    ("mpire.pool", "mpire_errors:patch"),
    ("submitit.core.utils", "submitit:Submitit"),
)

#: The JVM's are named here, so that a program with no Java imports nothing to register them.
_JVM_HOSTS = (
    ("jpype", "process.runtime:Jvm"),
    ("cloudpickle_jx", "process.children:Children"),
    ("pyspark.core.rdd", "spark_shuffles:patch"),
    ("pyspark.rdd", "spark_shuffles:patch"),  # Where it is before PySpark 4.
)


def register_all() -> None:
    for module, host in _HOSTS:
        register_host(module, f"{__name__}.{host}")
    for module, host in _JVM_HOSTS:
        register_host(module, f"cloudpickle_jx._jvm.{host}")
