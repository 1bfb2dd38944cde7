"""A top level that writes files through compiled code, which the guard then changes."""

import multiprocessing

import h5py
import mode
import pandas
import pyarrow
from pyarrow import csv, dataset, feather, ipc, parquet


def save(number):
    table = pyarrow.table({"n": [number]})
    table.to_pandas().to_parquet("data.parquet")
    feather.write_feather(table, dest="data.feather")
    csv.write_csv(table, "data.csv")
    with ipc.new_file("data.arrow", table.schema) as file:
        file.write(table)
    with pyarrow.OSFile("opened.arrow", "wb") as sink, ipc.new_file(sink, table.schema) as file:
        file.write(table)
    with pyarrow.output_stream("streamed.parquet") as sink:
        parquet.write_table(table, sink)
    dataset.write_dataset(table, "parts", format="parquet", existing_data_behavior="overwrite_or_ignore")
    with h5py.File("data.h5", "w") as file:
        file["n"] = [number]


def read():
    tables = [parquet.read_table(path) for path in ("data.parquet", "streamed.parquet", "parts")]
    tables += map(feather.read_table, ("data.feather", "data.arrow", "opened.arrow"))
    with h5py.File("data.h5") as file:
        return [each["n"].to_pylist() for each in (*tables, csv.read_csv("data.csv"))], file["n"][:].tolist()


save(1)
with h5py.File("data.h5", "r") as first:
    shape = first["n"].shape
results = parquet.ParquetWriter("results.parquet", pyarrow.schema([("n", pyarrow.int64())]))

if __name__ == "__main__":
    mode.start()
    save(2)
    for batch in ([-1, -2], [-3]):
        with multiprocessing.Pool(1) as pool:
            results.write_table(pyarrow.table({"n": pool.map(abs, batch)}))
    results.close()
    print(read(), pandas.read_parquet("results.parquet")["n"].tolist())
