"""A hunt's database, in SQLite or PostgreSQL. Only this package and `frontier` write SQL.

`open.py` is the way in: it gives the `Database` of a save, from `sqlite.py` or `postgres/`. The tables are in the .sql
files. `metadata.py` keeps what a hunt needs to be resumed, `results.py` its hits and summary, and `queries.py` answers
what reports and exports ask. Most other files serve one feature and are named after it. `jobs.py` and `manifest.py`
are the separate small databases of a server and of an export.
"""
