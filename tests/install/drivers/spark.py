import os
import sys

import jpype
from jobs import caught, echo, is_pair, pair
from pyspark.rdd import portable_hash
from pyspark.sql import SparkSession, functions
from support import J, start_jvm

import cloudpickle_jx

cloudpickle_jx.install()
start_jvm()
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
settings = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
}
builder = SparkSession.builder.master("local[1]")
for key, value in settings.items():
    builder = builder.config(key, value)

with builder.getOrCreate() as session:
    spark = session.sparkContext
    one = spark.parallelize([0], 1)
    # First, while the worker has been sent nothing from Java.
    assert is_pair(*one.map(lambda _: pair()).collect()[0])

    game, picker = pair()
    assert is_pair(*one.map(lambda _: echo(game, picker)).collect()[0])
    assert is_pair(*spark.parallelize([(game, picker)], 1).map(lambda both: echo(*both)).collect()[0])
    shared = spark.broadcast((game, picker))
    assert is_pair(*one.map(lambda _: echo(*shared.value)).collect()[0])

    Big = J("java.math.BigInteger")
    numbers = spark.parallelize(range(6), 2).map(lambda n: (J("java.lang.Long")(n % 2), Big.valueOf(n)))
    sums = numbers.reduceByKey(Big.add).collect()
    assert sorted((key, total.intValue()) for key, total in sums) == [(0, 6), (1, 9)]
    assert all(type(key) is J("java.lang.Long") for key, _ in sums)

    # An enum constant's hashCode differs between workers, so it must be placed as its name is.
    days = list(J("java.time.DayOfWeek").values())
    keys = [*days, *((day, 1) for day in days), *(J("java.util.ArrayList")([day]) for day in days)]
    names = [str(day) for day in days]
    twins = [*names, *((name, 1) for name in names)]
    hashes = one.map(lambda _: [portable_hash(each) for each in (*keys[:14], *twins)]).collect()[0]
    assert hashes[:14] == hashes[14:]
    holders = [J("zoo.Plain$Box")(day) for day in days]
    assert len(set(one.flatMap(lambda _: map(portable_hash, holders)).collect())) == 1
    counts = spark.parallelize([(key, 1) for key in keys * 2], 2).reduceByKey(int.__add__).collectAsMap()
    assert counts == dict.fromkeys(keys, 2)

    # Rows are read by Spark's own JVM, which knows only plain pickles.
    cube = functions.udf(lambda n: int(Big.valueOf(n).pow(3).intValue()), "int", useArrow=False)
    assert session.createDataFrame([(2, "a")], "n int, s string").select(cube("n")).first()[0] == 8

    thread = jpype.JObject[:]([J("java.lang.Thread")()])
    assert "['thread'][0]" in str(caught(one.map(lambda _: thread).collect))
