"""Runs pages in the tabs of a Selenium-driven browser. A `job.Job` goes in, and a `job.Rendered` comes out.

`pool` gives the job a `tab` and picks a mode, which starts cheap (virtual time, no images) and gets more careful when
the page needs it. `load` hands the page to the tab and follows its events, while `intercept` answers its requests and
`traffic` knows which are open. `wait` lets the page live through its wait, has `exploring` scroll it, and takes what
it shows. The files in `scripts/` run inside the page, before any script of its own.
"""
