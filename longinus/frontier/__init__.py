"""Which URL comes next. All of it is SQL, so that memory does not grow with a site and a crash loses nothing.

`seeding` plants the seeds. `routes` takes each link, asks the gate, and puts it in the `queue` or records why not.
`order` ranks the links that wait, and `learning` is its --order best, with the `classifier`.
`own_text` knows what a page says that its site's other pages do not, and on that `repeats` and `sessions` decide when
a family of addresses has run dry and what a page is called. `quota` is --max-pages-per-seed. `lookahead` orders the
pages that wait for the browser. `backoff` says when a page that failed gets another try, and `retries` what a resumed
hunt tries again. `revision` judges the stored links again when a saved hunt's rules have changed.
`samples` knows which kinds of pages need the browser. `guesses` keeps the pages that were spared it, or that a site's
router brought, in case they must be read again. `forecast` says how much of the hunt is left.
"""
