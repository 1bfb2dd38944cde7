"""The hosts that ship, one file per library. They use only the package's public names.

Each file is imported once the module that it waits for has been, and must not import that module at
its top: a worker may import the file first, to load a message.
"""

#: The module to wait for, and its host within cloudpickle_jx. They are read as entry points are.
HOSTS = (
    ("cloudpickle", "_hosts.cloudpickle:patch"),
    ("faulthandler", "_hosts.faulthandler:patch"),
    ("multiprocessing", "_install.processes:MULTIPROCESSING"),
    ("multiprocessing.pool", "_hosts.pools:patch_multiprocessing"),
    ("multiprocessing.queues", "_hosts.queues:patch"),
    ("concurrent.futures.process", "_hosts.concurrent_futures:Executors"),
    ("loky.backend.reduction", "_hosts.loky:patch"),
    ("joblib.externals.loky.backend.reduction", "_hosts.loky:patch"),
    ("joblib.pool", "_hosts.pools:patch_joblib"),
    ("joblib.hashing", "_hosts.joblib_hashing:patch"),
    ("gymnasium.vector.async_vector_env", "_hosts.gymnasium:AsyncVectorEnv"),
    ("gymnasium.envs.registration", "_hosts.gymnasium:Registry"),
    ("gym.vector.async_vector_env", "_hosts.gymnasium:AsyncVectorEnv"),
    ("gym.envs.registration", "_hosts.gymnasium:Registry"),
    ("stable_baselines3.common.save_util", "_hosts.stable_baselines3:patch"),
    ("torch.utils.data._utils.signal_handling", "_hosts.torch:patch_signals"),
    ("torch", "_hosts.torch:Torch"),
    ("sys", "_hosts.library_state:StandardLibrary"),
    ("matplotlib", "_hosts.library_state:Matplotlib"),
    ("numpy", "_hosts.library_state:Numpy"),
    ("pandas", "_hosts.library_state:Pandas"),
    ("distributed.protocol", "_hosts.dask:Distributed"),
    ("dask.tokenize", "_hosts.dask_tokens:Tokens"),
    ("dask.base", "_hosts.dask_tokens:Tokens"),
    ("partd.python", "_hosts.partd:patch"),
    ("ray.cloudpickle", "_hosts.ray:patch_pickler"),
    ("ray._private.worker", "_hosts.ray:Worker"),
    ("pyspark.cloudpickle", "_hosts.pyspark:Spark"),
    ("celery.concurrency.prefork", "_hosts.celery:Prefork"),
    ("celery.worker.request", "_hosts.celery:patch_request"),
    ("billiard", "_install.processes:BILLIARD"),
    ("billiard.pool", "_hosts.billiard_pool:patch"),
    ("multiprocess", "_install.processes:MULTIPROCESS"),
    ("multiprocess.pool", "_hosts.pools:patch_multiprocess"),
    ("multiprocess.queues", "_hosts.queues:patch"),
    ("mpire.pool", "_hosts.mpire:patch"),
    ("mpire.pool", "_hosts.mpire_errors:patch"),
    ("submitit.core.utils", "_hosts.submitit:Submitit"),
    ("jnius", "_hosts.pyjnius:Pyjnius"),
    ("jpype", "_jvm.process.runtime:Jvm"),
    ("cloudpickle_jx", "_jvm.process.children:Children"),
    ("pyspark.core.rdd", "_jvm.spark_shuffles:patch"),
    ("pyspark.rdd", "_jvm.spark_shuffles:patch"),  # Where it is before PySpark 4.
)
