"""`longinus login`."""

from __future__ import annotations

import sys
from pathlib import Path

from longinus.cli.arguments import Arguments
from longinus.model import UsageError, shell_word
from longinus.report.verdict import counted
from longinus.run.login import save_sign_in


def login(arguments: Arguments) -> int:
    settings = arguments.settings()
    if len(settings.output) != 1:
        raise UsageError("Name one file for the sign-in: longinus login URL -o FILE.")
    (url,), (name,) = arguments.positionals, settings.output
    saved = save_sign_in(url, Path(name), settings)
    what = f"{counted(len(saved.cookies), 'cookie')} and the storage of {counted(len(saved.origins), 'origin')}"
    print(f"Saved {what}. Keep the file as you would a password.", file=sys.stderr)
    print(f"To use it: longinus hunt KEYWORD URL --cookies {shell_word(name)}", file=sys.stderr)
    return 0
