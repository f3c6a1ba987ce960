"""The REST API (`listen.py`, `guard.py`, `rest.py`) and the MCP server (`stdio.py`, `tools.py`).

Both take an order from a client. `orders.py` checks it against what `options.py` allows, and makes it a plan.
`runner.py` queues it as a job, and runs that as a saved hunt. A job and its results are kept by `store/jobs.py`, and
`saves.py` reads its status and its report from its save.
"""
