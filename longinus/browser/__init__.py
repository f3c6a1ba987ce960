"""Runs pages in the tabs of a Selenium-driven browser. A `job.Job` goes in, and a `job.Rendered` comes out.

`pool` gives the job a `tab` and picks a mode, which starts cheap (no images) and gets more careful when
the page needs it. `load` hands the page to the tab and follows its events, while `intercept` answers its requests and
`traffic` knows which are open. Its `observers` gather what the page did: `failures`, the `bodies` that it loaded, and
what the guard held back.
`page` tells the story of one page: `wait` lets it live through its wait, on its `clock`, and has `exploring` scroll
it. Its text is taken, `presses` works its controls, and last its clock is run ahead. The files in `scripts/` run inside
the page, before any script of its own. `route` keeps a document for the next page, where a site has a router.
"""
