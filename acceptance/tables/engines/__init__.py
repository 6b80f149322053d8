"""The query engines: DuckDB in this process, and Spark on a cluster."""
