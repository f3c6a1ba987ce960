"""Presses a page's tabs, pagers and other controls as a reader would, and lets nothing leave that could act.

`rules/controls.py` says what each control is for. `control` names each so that it can be found again.
`plan` chooses the next one to press, with no browser at hand, by the `tally` of what presses have brought.
`presser` carries the plan out, by way of `hand`, which works one load of the page. `guard` passes or holds back each
request meanwhile. `habits` remembers what the controls of a site's header and footer bring, so that they need not be
pressed on every page.
"""
