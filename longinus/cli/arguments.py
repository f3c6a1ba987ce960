"""The commands and their flags. The flags come from `Settings`."""

from __future__ import annotations

import argparse
import difflib
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NoReturn

from longinus.cli.flags import add_flag
from longinus.model import VERSION, UsageError
from longinus.settings import DEFAULTS, OPTIONS, Settings, flag, is_for_a_recheck

_EXIT = """exit status:
  0 something was found    1 nothing was, and the hunt is complete
  3 nothing was, but some pages could not be read
  2 bad usage, a fatal error, or no page could be read    130 interrupted"""


SHELLS = ("bash", "zsh", "fish")
# A command with more than a screen of flags shows only these, unless it is asked for all.
_MAIN_FLAGS = """keyword keywords_file regex word case_sensitive look_in depth exclude seeds max_pages cookies output
urls_only expect_none baseline by sort state""".split()
_A_SCREEN = 12  # flags
_WRITING = ("format", "output", "urls_only", "quiet")
_TELLING = (*_WRITING, "pages_without", "expect_none", "by", "sort")
_NOT_FOR_RESUME = ("sort", "seeds", "search", "state", "watch", "baseline")
_NOT_FOR_A_MAP = """bonus search search_results max_hits max_hits_per_seed watch baseline screenshots pages_without
expect_none sort""".split()
_CHOOSING_PAGES = "depth strategy order max_pages_per_seed offsite_documents views repeats".split()
_NOT_FOR_A_SCRAPE = (*_NOT_FOR_A_MAP, *_CHOOSING_PAGES, "by")
_FOR_ONE_PAGE = ("look_in", "within", "without", "robots", "allow_private", "retries")
_FOR_A_SERVER = ("allow_private", "browser", "driver", "sandbox", "proxy", "insecure")


@dataclass(frozen=True)
class Command:
    summary: str
    usage: str
    examples: str
    handler: tuple[str, str]  # its module in this package, imported only when it runs, and its function
    takes: Callable[[str], bool]  # which options
    positionals: tuple[int, int]  # the fewest and the most
    own: tuple[tuple[str, str | None, str], ...] = ()  # its own flags: name, metavar (None for a switch) and help


COMMANDS = {
    "hunt": Command(
        "find keywords on sites, or on what a web search finds",
        "KEYWORD [URL...]",
        f"""longinus hunt "Acme Corp" example.com             read the whole site
  longinus hunt -w -e Acme -e AcmeSoft example.com  several whole words
  longinus hunt "solar sail"                        start from a web search
  longinus hunt Acme --seeds firms.xlsx --by site   one row for each firm
  longinus hunt Acme ./public --expect-none         check a folder
  longinus hunt Acme example.com --by passage -o to-do.xlsx

{_EXIT}""",
        ("hunts", "hunt"),
        lambda name: name != "sort",
        (0, sys.maxsize),
    ),
    "resume": Command(
        "go on with a saved hunt",
        "STATE",
        "longinus resume acme.longinus -o hits.jsonl  appends to the file\n"
        "  longinus resume acme.longinus -e Globex      looks for this too, in all pages\n"
        f"  longinus resume acme.longinus --depth 5      judges the unread links again\n\n{_EXIT}",
        ("hunts", "resume"),
        lambda name: OPTIONS[name].life != "hunt" and name not in _NOT_FOR_RESUME,
        (1, 1),
    ),
    "recheck": Command(
        "read only the pages that had hits, and say which passages are mended",
        "STATE",
        "longinus recheck acme.longinus\n  longinus recheck acme.longinus -o left.xlsx\n\n"
        "It exits 0 if all are mended, 1 if the words are still there, and 3 if some could not be checked.",
        ("hunts", "recheck"),
        is_for_a_recheck,
        (1, 1),
    ),
    "report": Command(
        "all hits, coverage and pages per depth of a saved or running hunt",
        "STATE",
        f"longinus report acme.longinus -o acme.html\n  longinus report acme.longinus -o acme.csv\n\n{_EXIT}",
        ("saved", "report"),
        lambda name: name in (*_TELLING, "screenshots"),
        (1, 1),
    ),
    "grep": Command(
        "ask a saved hunt a new question, with no network",
        "KEYWORD STATE",
        f"longinus grep Globex acme.longinus\n  longinus grep --query 'Acme NEAR/5 merger' acme.longinus\n\n{_EXIT}",
        ("saved", "grep"),
        lambda name: OPTIONS[name].group == "what matches" or name in (*_TELLING, "max_hits", "timeout"),
        (1, 2),
    ),
    "why": Command(
        "what became of one address in a saved hunt, and why",
        "URL STATE",
        "longinus why https://example.com/team acme.longinus\n\nIt exits 1 if the hunt never met the address.",
        ("explain", "why"),
        lambda name: False,
        (2, 2),
    ),
    "read": Command(
        "print the text that a hunt would search in one page",
        "URL",
        "longinus read example.com/team\n  longinus read example.com/team --within main --no-press\n\n"
        "It exits 3 if some of the page could not be read, and 2 if none could.",
        ("explain", "read"),
        lambda name: OPTIONS[name].group in ("reading a page", "signing in and proxies") or name in _FOR_ONE_PAGE,
        (1, 1),
    ),
    "login": Command(
        "sign in to a site in a browser that you can see, and save that for --cookies",
        "URL -o FILE",
        "longinus login intranet.example.com -o intranet.json\n"
        "  longinus hunt Acme intranet.example.com --cookies intranet.json\n\n"
        "Sign in as you always do. Then press Enter, or close the browser.",
        ("login", "login"),
        lambda name: name in ("output", "user_agent", "browser", "driver", "sandbox", "proxy", "insecure"),
        (1, 1),
    ),
    "map": Command(
        "list a site's pages, as CSV: Title,URL",
        "URL...",
        f"longinus map example.com -o pages.csv\n  longinus map example.com --strip-query --max-pages 500\n\n{_EXIT}",
        ("hunts", "site_map"),
        lambda name: OPTIONS[name].group != "what matches" and name not in _NOT_FOR_A_MAP,
        (0, sys.maxsize),
    ),
    "export": Command(
        "write the stored pages as files",
        "STATE DIR",
        "longinus export acme.longinus pages --as text\n  longinus export acme.longinus mirror --as html --assets",
        ("export", "export"),
        lambda name: name in ("quiet", "timeout", "max_size", "allow_private", "cookies", "header", "auth", "proxy"),
        (2, 2),
        (
            ("as", "html|text", "html: a mirror that browses offline (if the save has HTML; else text)"),
            ("assets", None, "also fetch the pages' pictures, styles and fonts"),
        ),
    ),
    "scrape": Command(
        "extract items with CSS selectors",
        "RECIPE",
        f"longinus scrape shop.toml -o items.csv\n  longinus scrape shop.toml --to redis://localhost/0?stream=items\n\n{_EXIT}",
        ("hunts", "scrape"),
        lambda name: (
            OPTIONS[name].group not in ("what matches", "where pages come from") and name not in _NOT_FOR_A_SCRAPE
        ),
        (1, 1),
    ),
    "serve": Command(
        "a web page and a REST API for hunts and scrapes",
        "",
        "longinus serve --open\n  longinus serve --port 8000 --data jobs\n"
        "  LONGINUS_TOKEN=secret longinus serve --host 0.0.0.0",
        ("servers", "serve"),
        lambda name: name in _FOR_A_SERVER,
        (0, 0),
        (
            ("open", None, "open the page in your browser"),
            ("host", "ADDRESS", "listen there (127.0.0.1); any other needs LONGINUS_TOKEN"),
            ("port", "N", "listen on this port (8000)"),
            ("data", "DIR", "keep the jobs there (longinus-data)"),
        ),
    ),
    "mcp": Command(
        "MCP server on stdio",
        "",
        "longinus mcp\n  longinus mcp --allow-private",
        ("servers", "mcp"),
        lambda name: name in _FOR_A_SERVER,
        (0, 0),
    ),
    "demo": Command(
        "hunt a small bundled site on loopback, some of it script-rendered",
        "",
        "longinus demo\n  longinus demo --render never    what a crawler without a browser would miss",
        ("demo", "demo"),
        lambda name: name in ("render", "browser", "driver", "sandbox", *_WRITING),
        (0, 0),
    ),
    "doctor": Command(
        "show the browser and driver in use, and try them",
        "[--install]",
        "longinus doctor\n  longinus doctor --install",
        ("doctor", "doctor"),
        lambda name: name in ("browser", "driver", "sandbox"),
        (0, 0),
        (("install", None, "get a browser and its driver, and Tesseract for the ocr extra"),),
    ),
    "completion": Command(
        "print a script for completion in a shell",
        "|".join(SHELLS),
        'eval "$(longinus completion bash)"    in ~/.bashrc\n'
        '  eval "$(longinus completion zsh)"     in ~/.zshrc, after compinit\n'
        "  longinus completion fish | source     in ~/.config/fish/config.fish",
        ("completion", "completion"),
        lambda name: False,
        (1, 1),
    ),
}


@dataclass(frozen=True)
class Arguments:
    handler: tuple[str, str]
    positionals: list[str]
    options: dict[str, Any]  # only those given, and not yet checked
    own: dict[str, Any]

    def settings(self, base: Settings = DEFAULTS) -> Settings:
        return base.changed(self.options, flag)


class _FlagParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:].rstrip('.')}. See `{self.prog} --help`.")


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
    own = {name: options.pop(name) for name, *_ in command.own}
    if (path := options.get("config")) is not None:
        from longinus.run.config import read_config

        # One file may serve several commands, and each takes the flags that it has.
        for name, value in read_config(path, {own[0] for each in COMMANDS.values() for own in each.own}).items():
            if name in own:
                own[name] = own[name] or (value if isinstance(value, bool) else str(value))
            elif name in OPTIONS and command.takes(name):
                options.setdefault(name, value)
    return Arguments(command.handler, positionals, options, own)


class _Help(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> NoReturn:
        print(parser_for(self.const, brief=self.dest == "help").format_help(), end="")
        sys.exit(0)


def parser_for(name: str, brief: bool = False) -> argparse.ArgumentParser:
    """One that is `brief` is only for its help, which fits a screen."""
    command = COMMANDS[name]
    taken = [each for each, option in OPTIONS.items() if option.group and command.takes(each)]
    shown = [each for each in taken if each in _MAIN_FLAGS] if brief and len(taken) > _A_SCREEN else taken
    parser = _FlagParser(
        prog=f"longinus {name}",
        usage=f"%(prog)s {command.usage} [flags]".replace("  ", " "),
        description=f"{command.summary[0].upper()}{command.summary[1:]}.",
        epilog=f"examples:\n  {command.examples}",
        formatter_class=_HelpLayout,
        add_help=False,
        allow_abbrev=False,  # or a new flag could break a script that abbreviates an old one
    )
    parser.add_argument("positionals", nargs="*", help=argparse.SUPPRESS)
    helps: dict[str, Any] = {"action": _Help, "nargs": 0, "const": name, "default": argparse.SUPPRESS}
    parser.add_argument("-h", "--help", help=argparse.SUPPRESS if brief else "show the main flags", **helps)
    parser.add_argument(
        "--help-all", help=argparse.SUPPRESS if brief and shown == taken else "show every flag", **helps
    )
    about = "read flags from a TOML file; those given here win"
    parser.add_argument("--config", metavar="F", default=argparse.SUPPRESS, help=about)
    for own, metavar, help in command.own:
        shape: dict[str, Any] = {"metavar": metavar} if metavar else {"action": "store_true"}
        parser.add_argument(f"--{own}", help=help, **shape)
    for group, names in groupby(shown, lambda each: OPTIONS[each].group):
        section = parser if brief else parser.add_argument_group(group)
        for each in names:
            add_flag(section, each)
    return parser


class _HelpLayout(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=25)

    def _format_action_invocation(self, action: argparse.Action) -> str:
        """A flag's value is named once, as Python does from 3.13 on."""
        return f"{', '.join(action.option_strings)} {action.metavar or ''}".rstrip()


def _without_a_command(argv: Sequence[str]) -> NoReturn:
    if argv and argv[0] in ("-V", "--version"):
        print(f"longinus {VERSION}")
    elif argv and argv[0] in ("-h", "--help", "help"):
        listed = "\n".join(f"  {f'{name} {each.usage}':<26}{each.summary}" for name, each in COMMANDS.items())
        print(
            "usage: longinus COMMAND [flags]\n\n"
            "grep for the live web: crawls sites, runs their JavaScript, and reports "
            f"each page that has your words.\n\ncommands:\n{listed}\n\nexamples:\n  longinus demo\n"
            '  longinus hunt "Acme Corp" example.com\n  longinus hunt --help'
        )
    else:
        nearest = difflib.get_close_matches(argv[0], COMMANDS, 1) if argv else []
        hint = f"Did you mean `longinus {nearest[0]}`?" if nearest else "Try `longinus hunt KEYWORD URL`."
        raise UsageError(f"Start with a command: {', '.join(COMMANDS)}. {hint} See `longinus --help`.")
    sys.exit(0)
