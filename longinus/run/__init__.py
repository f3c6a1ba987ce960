"""A hunt from its arguments to its summary. The Python API, the commands and the servers all come in here.

`plan.py` checks the arguments and gives a `HuntPlan`. `Run`, in `hunt.py`, has `parts.py` put the hunt together, yields
its events, and saves it at the end. `streams.py` hands them to Python's loops. `reporter.py` prints and sends the
results, of the kind that `listings.py` makes of the events. `config.py` reads options from a file, `scrape.py` makes
the plan of a recipe, `saved.py` writes a save's results, and `grep.py` searches a save again. `files.py` keeps a run
from writing over what it reads, and `remembered.py` keeps the names of those files in the save.

For a bot: `functions.py` checks the user's functions, `bot_saves.py` finds the save to write or to go on with,
`more_keywords.py` looks for new keywords in it, and `saved_hunt.py` is `open_save`.
"""
