"""What the coordinator does with a finished visit, in one transaction.

`judge` first sets the page against the rest of its site: is it a view or a "not found", and which of its links act,
or only repeat? `recorder` then writes the outcome and the hits, and offers the links to the frontier.
"""
