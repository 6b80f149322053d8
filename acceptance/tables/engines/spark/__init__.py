"""The same queries on Apache Spark. No rule is written here: only how to find the rows and run a query."""
