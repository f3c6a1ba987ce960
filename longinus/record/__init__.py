"""What the coordinator does with a finished visit, in one transaction.

`notices` first settles whether the reply is a page at all. `judge` then sets the page against the rest of its site: is
it a view or a "not found", and which of its links act, or only repeat? `recorder` writes the outcome and the hits, and
offers the links to the frontier.
"""
