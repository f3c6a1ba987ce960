"""A hunt from its arguments to its summary. The Python API, the commands and the servers all come in here.

`plan.py` checks the arguments and gives a `Plan`. `Run`, in `hunt.py`, has `parts.py` put the hunt together, yields
its events, and saves it at the end. `reporter.py` turns those events into the results that are printed or sent, with
one class for each kind of output. `scrape.py` makes the plan of a recipe, and `grep.py` searches a save again.
"""
