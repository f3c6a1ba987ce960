"""One visit: from a `Task`, which names a URL, to a `Visit`, which says what became of it.

Start at `visit.py`. It tells the whole story from top to bottom, and calls one module for each stage: `fetch` makes
the request, `outcome` says what the reply is, `read` parses it, `view` has `render` run its scripts, `judge` says what
it may be in place of a page, `pictures` has `ocr` read its scans, and `match` finds the keywords. A visit runs on a
worker's thread, perhaps on another machine. So it has no database, and all that it shares with other visits is in
`shared`.
"""
