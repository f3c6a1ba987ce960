"""What matches: keywords and queries, and finding them in a text.

`keywords.py` checks what the user gave, and `syntax.py` parses a query into a tree. `Matcher(keywords, settings)`, in
`matcher.py`, then searches each page's text. Both sides first pass `fold.py`, which removes case and other differences
that a reader would not see. `patterns.py` serves regular expressions, and `near.py` NEAR.
"""
