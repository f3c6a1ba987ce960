"""The web page, the REST API (`listen.py`, `guard.py`, `rest.py`) and the MCP server (`stdio.py`, `tools.py`).

Both servers take an order from a client. `orders.py` checks it against what `options.py` allows, and makes it a plan;
`lists.py` reads the file of sites that it may name. `runner.py` queues it as a job, and runs that as a saved hunt. A
job and its results are kept by `store/jobs.py`. `saves.py` reads its status from its save, and `downloads.py` its
spreadsheets and its report. `why.py` tells what became of one address. The routes for all that are in `job_routes.py`.

`excerpts.py` cuts a page down for the tool `read_page`, and `tool_schemas.py` the tools' schemas for a model.

`page.py` makes the page of the files in `web/`. It gets its rows from `view_routes.py` and `views.py`, and its to-do
list from `places.py`, which keeps it in `store/checklist.py`. `place_changes.py` sets it against the run before.
`wording.py` has its sentences, and `handouts.py` the files that it hands on.
"""
