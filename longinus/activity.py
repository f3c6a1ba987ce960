"""What a page did in the browser. The browser only reports it, and `rules` says what it means."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

RequestKind = Literal["frame", "script", "data"]
FileKind = Literal["script", "style", "data"]
Cause = Literal["press", "scroll", "timer"]


@dataclass(frozen=True)
class FailedRequest:
    """A request to any site that did not bring what it asked for, which the page did not then get by asking again."""

    url: str
    kind: RequestKind
    status: int | None = None  # 0 if the browser's rules, such as CORS, forbid it to every reader
    error: str | None = None  # for a failure with no status
    timed_out: bool = False
    no_such_host: bool = False
    own_site: bool = False
    asked_by_own_script: bool = False
    answer_read: bool = False  # the page looks at the answer, or would have
    visible: bool = False  # a frame that is large enough to read, and not hidden


@dataclass(frozen=True)
class HeldRequest:
    """A request that we did not let out, since it might change its site."""

    url: str
    method: str
    cause: Cause
    label: str = ""  # of the control that was pressed
    click: str | None = None  # the CSS with which --click presses that control
    own_site: bool = False
    # False for a beacon, for the closing of a banner, and for a request that plainly acts, such as a delete or a like.
    asks_to_show: bool = False


@dataclass(frozen=True)
class LoadedFile:
    """A script, a style sheet or a data reply of the page's own site."""

    url: str
    kind: FileKind
    content_type: str
    body: bytes = field(repr=False)


@dataclass(frozen=True)
class Activity:
    failures: tuple[FailedRequest, ...] = ()
    held: tuple[HeldRequest, ...] = ()
    loaded: tuple[LoadedFile, ...] = ()
    threw: str | None = None  # the first error that its scripts did not catch
