"""The commands and their flags. The flags come from `Settings`."""

from __future__ import annotations

import argparse
import difflib
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from longinus.model import VERSION
from longinus.settings import DEFAULTS, OPTIONS, STRATEGIES, flag

_EXIT = """exit status:
  0 something was found    1 nothing was, and the hunt is complete
  3 nothing was, but some pages could not be read
  2 bad usage, a fatal error, or no page could be read    130 interrupted"""


@dataclass(frozen=True)
class Command:
    summary: str
    usage: str
    examples: str
    handler: tuple[str, str]  # its module in this package, imported only when it runs, and its function
    takes: Callable[[str], bool]  # which options
    positionals: tuple[int, int]  # the fewest and the most
    switches: tuple[tuple[str, str], ...] = ()  # its own, with their help


COMMANDS = {
    "hunt": Command(
        "find keywords on sites, or on what a web search finds",
        "KEYWORD [URL...]",
        f"""longinus hunt "Acme Corp" example.com               read the whole site
  longinus hunt -w -e Acme -e AcmeSoft example.com    several keywords, as whole words
  longinus hunt "solar sail"                          no URL: start from a web search
  longinus hunt Acme example.com --state acme.longinus -o hits.jsonl

With -e or -f, every positional is a URL.

{_EXIT}""",
        ("hunts", "hunt"),
        lambda name: True,
        (0, sys.maxsize),
    ),
    "resume": Command(
        "go on with a saved hunt",
        "STATE",
        f"longinus resume acme.longinus -o hits.jsonl    appends to the file\n\n{_EXIT}",
        ("hunts", "resume"),
        lambda name: OPTIONS[name].life != "hunt" and name not in ("keyword", "keywords_file", "search", "state"),
        (1, 1),
    ),
    "demo": Command(
        "hunt a small bundled site on loopback, some of it script-rendered",
        "",
        "longinus demo\n  longinus demo --render never    what a crawler without a browser would miss",
        ("demo", "demo"),
        lambda name: name in ("render", "browser", "driver", "format", "output", "urls_only", "quiet"),
        (0, 0),
    ),
    "doctor": Command(
        "show the browser and driver in use, and try them",
        "[--install]",
        "longinus doctor\n  longinus doctor --install",
        ("doctor", "doctor"),
        lambda name: name in ("browser", "driver"),
        (0, 0),
        (("install", "get a browser and its driver if there is no working pair"),),
    ),
}


@dataclass(frozen=True)
class Arguments:
    handler: tuple[str, str]
    positionals: list[str]
    options: dict[str, Any]  # only those given, and not yet checked
    switches: dict[str, bool]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message[0].upper()}{message[1:].rstrip('.')}. See `{self.prog} --help`.")


def parse(argv: Sequence[str]) -> Arguments:
    if not argv or argv[0] not in COMMANDS:
        _without_a_command(argv)
    command, parser = COMMANDS[argv[0]], parser_for(argv[0])
    # Before Python 3.12, argparse loses track of "--" when flags and positionals are mixed.
    flags, literal = (argv[1 : argv.index("--")], argv[argv.index("--") + 1 :]) if "--" in argv else (argv[1:], [])
    parsed, unknown = parser.parse_known_intermixed_args(flags)
    for word in unknown:
        name = word.partition("=")[0]  # its value may be a password
        nearest = difflib.get_close_matches(name, parser._option_string_actions, 1)
        parser.error(f"there is no flag {name}" + (f"; did you mean {nearest[0]}" if nearest else ""))
    options = vars(parsed)
    positionals = [*options.pop("positionals"), *literal]
    if not command.positionals[0] <= len(positionals) <= command.positionals[1]:
        parser.error(f"the usage is: {parser.prog} {command.usage}".strip())
    switches = {name: options.pop(name) for name, _ in command.switches}
    return Arguments(command.handler, positionals, options, switches)


def parser_for(name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    parser = _Parser(
        prog=f"longinus {name}",
        usage=f"%(prog)s {command.usage} [flags]".replace("  ", " "),
        description=f"{command.summary.capitalize()}.",
        epilog=f"examples:\n  {command.examples}",
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=32),
        allow_abbrev=False,  # or a new flag could break a script that abbreviates an old one
    )
    parser.add_argument("positionals", nargs="*", help=argparse.SUPPRESS)
    for switch, help in command.switches:
        parser.add_argument(f"--{switch}", action="store_true", help=help)
    groups: dict[str, Any] = {}
    for option_name, option in OPTIONS.items():
        if option.group and command.takes(option_name):
            group = groups[option.group] = groups.get(option.group) or parser.add_argument_group(option.group)
            names = filter(None, (option.short, flag(option_name)))
            group.add_argument(*names, dest=option_name, default=argparse.SUPPRESS, **_shape(option_name))
    return parser


def _shape(name: str) -> dict[str, Any]:
    option, default = OPTIONS[name], getattr(DEFAULTS, name)
    if not option.metavar:
        return {"action": "store_const", "const": not default, "help": option.help}
    if default == ():
        return {"action": "append", "metavar": option.metavar, "help": f"{option.help} (repeats)"}
    shown = {value: word for word, value in STRATEGIES.items()}[default] if name == "strategy" else default
    return {
        "metavar": option.metavar,
        "help": option.help + ("" if shown is None or name == "user_agent" else f" ({shown})"),
    }


def _without_a_command(argv: Sequence[str]) -> NoReturn:
    if argv and argv[0] in ("-V", "--version"):
        print(f"longinus {VERSION}")
    elif argv and argv[0] in ("-h", "--help", "help"):
        listed = "\n".join(f"  {f'{name} {each.usage}':<24}{each.summary}" for name, each in COMMANDS.items())
        print(
            "usage: longinus COMMAND [flags]\n\ngrep for the live web: crawls sites, runs their JavaScript, and reports "
            f"each page that has your words.\n\ncommands:\n{listed}\n\nexamples:\n  longinus demo\n"
            '  longinus hunt "Acme Corp" example.com\n  longinus hunt --help'
        )
    else:
        nearest = difflib.get_close_matches(argv[0], COMMANDS, 1) if argv else []
        hint = f"Did you mean `longinus {nearest[0]}`?" if nearest else "Try `longinus hunt KEYWORD URL`."
        raise ValueError(f"Start with a command: {', '.join(COMMANDS)}. {hint} See `longinus --help`.")
    sys.exit(0)
