"""One visit: from a `Task`, which names a URL, to a `Visit`, which has the evidence on it. It judges nothing.

Start at `stages.py`, whose list tells what happens to one URL: `fetch` makes the request, `read` parses the reply,
`display` has `render` run its scripts, `signs` notes what it may be in place of a page, `pictures` has `ocr` read its
scans, and `match` finds the keywords. `visit.py` follows a chain of such steps, by `onward`, and has `comparisons` look
again where a page leaves a doubt. A visit runs on a worker's thread, perhaps on another machine. So it has no database,
and all that it shares with other visits is in `shared`. `archived` writes a visit to the hunt's archive, and `replay`
stands in for the browser in a hunt that reads one. `routing` checks a page that its site's router has brought, by what
`site_router` has learnt. `sampling` spares the browser the pages to whose kind it adds nothing.
"""
