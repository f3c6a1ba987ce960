"""`longinus completion`: a script with which a shell completes commands, flags, their choices and files."""

from __future__ import annotations

import argparse
from typing import Any

import shtab

from longinus.cli.arguments import COMMANDS, SHELLS, Arguments, parser_for
from longinus.model import UsageError
from longinus.settings import OPTIONS, PLACES, STRATEGIES

_WORDS = {"strategy": list(STRATEGIES), "look_in": ["all", *PLACES]}  # their checks also take other values
_PATHS = {"F": shtab.FILE, "F|URL": shtab.FILE, "PATH": shtab.FILE, "DIR": shtab.DIRECTORY}


def completion(arguments: Arguments) -> int:
    (shell,) = arguments.positionals
    if shell not in SHELLS:
        raise UsageError(f"There is no completion for {shell}. Name one of {', '.join(SHELLS)}.")
    print(shtab.complete(_whole_parser(), shell))
    return 0


def _whole_parser() -> argparse.ArgumentParser:
    """It only describes the commands. `Settings` checks their values."""
    root = argparse.ArgumentParser(prog="longinus")
    root.add_argument("-V", "--version", action="store_true", help="show the version")
    commands = root.add_subparsers()
    for name, command in COMMANDS.items():
        parser = commands.add_parser(name, help=command.summary, parents=[parser_for(name)], add_help=False)
        for action in parser._actions:
            _describe(action, name)
    return root


def _describe(action: Any, command: str) -> None:
    if action.dest == "positionals":
        action.help = COMMANDS[command].usage
        if command == "completion":
            action.choices = SHELLS
        elif COMMANDS[command].positionals[1]:
            action.complete = shtab.FILE
    elif action.metavar in _PATHS:
        action.complete = _PATHS[action.metavar]
    elif action.dest in OPTIONS:
        action.choices = _WORDS.get(action.dest) or OPTIONS[action.dest].choices or None
