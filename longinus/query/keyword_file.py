"""Keywords from a file, one a line, however Windows or a spreadsheet saved it."""

from __future__ import annotations

from pathlib import Path


def read_keywords(path: str) -> list[str]:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise ValueError(f"Cannot read the keywords file {path}: {error.strerror}. Check the path.") from None
    try:
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError as error:
        # A guess could turn a keyword into other letters, and so into a wrong "not found".
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"Line {line} of the keywords file {path} is not UTF-8. Save it as UTF-8.") from None
    if "\0" in text:
        raise ValueError(f"The keywords file {path} is not plain text. Save it as UTF-8 text, one keyword a line.")
    keywords = [stripped for line in text.splitlines() if (stripped := line.replace("\ufeff", "").strip(" \t\xa0\x1a"))]
    if not keywords:
        raise ValueError(f"The keywords file {path} is empty. Put one keyword on each line.")
    return keywords
