"""What matches: keywords and queries, and finding them in a text.

`keywords.py` checks what the user gave, and `syntax.py` parses a query into a tree. `Matcher(keywords, settings)`, in
`matcher.py`, then searches each page's text: `finder.py` finds the terms, and `passages.py` cuts the lines that show
them, each with its part of the page from `sections.py`. Both sides first pass `fold.py`, which removes case and other
differences that a reader would not see.

`searched.py` takes a page's text from the places of --look-in, and `echoes.py` keeps its markup from repeating them.
`patterns.py` serves regular expressions, `near.py` NEAR, `forms.py` --stem and --fuzzy, `loose.py` --loose, `phones.py`
--phone, and `slips.py` recognised text.

`misses.py` is the net: it tells where else a keyword that has no hit stands. `sieve.py` spares it most sources, and
`pasted.py` says what a keyword with stray quotes or commas may have meant.
"""
