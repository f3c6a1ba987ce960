"""Presses a page's tabs, pagers and other controls as a reader would, and lets nothing leave that could act.

`rules/controls.py` says what each control is for. `control` names each so that it can be found again.
`plan` chooses the next one to press, with no browser at hand, by the `history` of what presses have brought.
`presser` carries the plan out on a `live_page`, which is one load of the page. `guard` passes or holds back each
request meanwhile. `shared_controls` remembers which controls of a site's header and footer bring nothing, so that they
need not be pressed on every page. `slides` knows which of the addresses that presses lead to are parts of the page.
"""
