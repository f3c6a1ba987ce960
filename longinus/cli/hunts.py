"""`longinus hunt`, `resume`, `map` and `scrape`."""

from __future__ import annotations

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from longinus.cli.arguments import Arguments
from longinus.cli.ending import INTERRUPTED, conclude, conclude_recheck, pipe_closed
from longinus.cli.quotes import check_quotes
from longinus.model import LonginusError, UsageError, shell_word
from longinus.run.hunt import Run
from longinus.run.plan import HuntPlan, keywords_of, new_plan, resumed_settings, saved_plan, with_keywords
from longinus.settings import flag
from longinus.store.legacy import is_legacy
from longinus.store.location import Location, PostgresUrl, parse_location, resume_command


def hunt(arguments: Arguments) -> int:
    settings, words = arguments.settings(), arguments.positionals
    check_quotes(words, settings)
    if settings.has_keywords:
        return execute(new_plan(keywords_of(None, settings), words or None, settings))
    if not words:
        raise UsageError("Give a keyword: longinus hunt KEYWORD [URL...]. See `longinus hunt --help`.")
    if len(words) == 1 and words[0].startswith(("http://", "https://")):
        raise UsageError("Give a keyword before the URL: longinus hunt KEYWORD URL. To search for a URL, use -e.")
    if len(words) == 1 and os.path.dirname(words[0]) and os.path.isdir(words[0]):
        raise UsageError("Give a keyword before the folder: longinus hunt KEYWORD DIR. To search for a path, use -e.")
    return execute(new_plan(keywords_of(words[0], settings), words[1:] or None, settings))


def site_map(arguments: Arguments) -> int:
    return execute(new_plan((), arguments.positionals or None, arguments.settings()))


def scrape(arguments: Arguments) -> int:
    from longinus.run.scrape import scrape_plan

    return execute(scrape_plan(arguments.positionals[0], arguments.options, spell=flag))


def resume(arguments: Arguments) -> int:
    path = parse_location(arguments.positionals[0])
    in_python = f"Go on with it in Python: load_bot_from_save({str(path)!r}).start"
    if isinstance(path, Path) and is_legacy(path):
        raise LonginusError(f"{path} is JSON. If Longinus 1.1 saved it, it has no keywords. {in_python}(keywords)")
    plan, roles = saved_plan(path)
    if roles:
        raise LonginusError(f"{path} has its own {' and '.join(roles)}, and no command runs saved code. {in_python}()")
    settings = resumed_settings(plan.settings, arguments.options, flag)
    added = keywords_of(None, settings) if settings.has_keywords else ()
    return execute(with_keywords(replace(plan, settings=settings), added))


def recheck(arguments: Arguments) -> int:
    from longinus.run.recheck import recheck_plan

    return execute(recheck_plan(parse_location(arguments.positionals[0]), arguments.options, flag))


def execute(plan: HuntPlan) -> int:
    run = Run(plan, command=True)
    with _stopping_on_signals(run, plan) as interrupted:
        try:
            with suppress(KeyboardInterrupt), closing(run.events()) as events:
                for _ in events:
                    pass
        except BrokenPipeError:
            return pipe_closed(plan.settings, bool(run.reporter and run.reporter.found))
        except LonginusError:
            if not interrupted.is_set() or run.reporter:  # else it is only how a wait was given up
                raise
    if not (run.summary and run.reporter):
        if run.reporter:
            _say_how_to_go_on(plan)
        return INTERRUPTED
    if plan.rechecks:
        status = conclude_recheck(plan.settings, run.summary, run.reporter.verdict)
    else:
        status = conclude(plan.settings, run.summary, run.reporter.verdict, run.reporter.found)
    if run.summary.pages["queued"]:
        _say_how_to_go_on(plan, run.used_up_quota)
    return INTERRUPTED if interrupted.is_set() else status


def _say_how_to_go_on(plan: HuntPlan, used_up_quota: bool = False) -> None:
    settings = plan.settings
    if not plan.save or settings.quiet:
        return
    name: Location | str = plan.save
    if isinstance(plan.save, Path):
        with suppress(ValueError):  # it is on another drive
            name = settings.state or os.path.relpath(plan.save)
    flags = [word for path in settings.output for word in ("-o", path)]
    if settings.format:
        flags += ["--format", settings.format]
    if settings.urls_only:
        flags.append("-l")
    for option, most in settings.quotas.items() if used_up_quota else ():
        flags += [flag(option), str(most * 2)]
    print("To go on:", resume_command(name), *map(shell_word, flags), file=sys.stderr, flush=True)


def _abandon(plan: HuntPlan) -> None:
    """A call to a frozen database server cannot be broken off. To leave is as safe as kill -9."""
    _say_how_to_go_on(plan)
    os._exit(INTERRUPTED)


@contextmanager
def _stopping_on_signals(run: Run, plan: HuntPlan) -> Iterator[threading.Event]:
    """A signal stops the hunt between two results. If it is stuck elsewhere, as in a search, it is broken off."""
    interrupted = threading.Event()
    timers = [threading.Timer(1.0, _signal_main_thread)]
    if isinstance(plan.save, PostgresUrl):
        timers.append(threading.Timer(2.7, _abandon, [plan]))

    def on_signal(*_: object) -> None:
        if not interrupted.is_set():
            interrupted.set()
            run.stop()
            for timer in timers:
                timer.daemon = True
                timer.start()
        elif not run.ending:
            raise KeyboardInterrupt

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, SIGHUP is ignored on purpose.
    numbers = [each for each in numbers if each in numbers[:2] or signal.getsignal(each) != signal.SIG_IGN]
    before = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield interrupted
    finally:
        for timer in timers:
            timer.cancel()
        for number, handler in before.items():
            signal.signal(number, handler)


def _signal_main_thread() -> None:
    if hasattr(signal, "pthread_kill"):  # only a real signal ends a blocked system call
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        _thread.interrupt_main()
