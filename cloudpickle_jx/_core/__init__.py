"""One dump and one load. It knows reducers, carriers and backends only through `registry`."""
