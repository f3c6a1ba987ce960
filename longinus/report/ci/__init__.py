"""Results for a build's own tools, as SARIF or as JUnit's XML.

`alerts.py` lists all that a build should hear of, and `sources.py` finds the file and the line of each. `sarif.py` and
`junit.py` only spell that list.
"""
