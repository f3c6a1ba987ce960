"""Results and progress, for people and for programs.

`formats.py` picks each output's format, and `output.py` writes to a file or to standard output, with `files.py` for
what a crash must not spoil. Text, JSON Lines and CSV are made a line at a time by `lines.py`. The HTML report is made
at the end: `findings.py` reads the database, and `document.py` lays out the page, with `coverage.py` and `evidence.py`
for its parts. `sheets.py` does the same for a workbook, which `workbook.py` writes. `recognise.py` knows all these
again. `ci/` writes SARIF and JUnit, `passages/` folds hits into a to-do list, `verdict.py` puts a summary into words,
and `notify.py` sends it.
"""
