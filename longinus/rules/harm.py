"""Whether a link, a control or a request would change something on its site. `acts` is the one rule for all three.

It takes a deed apart into phrases, and `_SIGNS` says which verbs count in which of their places.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import dropwhile, pairwise
from typing import NamedTuple

from longinus import payload, urls
from longinus.model import Reason, Ruling, State
from longinus.rules import reads
from longinus.rules.extensions import PAGE_EXTENSIONS, STATIC_EXTENSIONS
from longinus.rules.words import joined, listed, split

# The last is Joomla's, whose name is the secret.
_ANTI_FORGERY = re.compile(r".*[cx]srf.*|.*(?:[_-]|wp|ajax)nonce|[\da-f]{32}")
_SECRET = re.compile(r"(?=.*(?:\d|[a-z][A-Z]))[\w,=]{10,}", re.ASCII)
_MAY_ACT = re.compile(r"\?|cart|key|tok|srf|nonce", re.I)  # for anyone: this spares most addresses a closer look
_ID = re.compile(r"\d+|[\da-f-]{16,}", re.I)
_SESSION_LINKS = 5  # that must share a plain token before it is taken for a session id


class Deed(NamedTuple):
    """What we know of something that a hunt could do: follow a link, press a control or let a request out."""

    url: str = ""
    label: str = ""  # with a line for each of a page's links to one address
    method: str = "GET"
    body: bytes | None = None


class Caution(IntEnum):
    """The more a deed could do, the weaker the sign that is enough. Each level also heeds those before it."""

    ANYONE = 0
    SIGNED_IN = 1
    PRESS = 2  # a control, and what it asks for unless it is known to load
    POST = 3


@lru_cache(4096)
def acts(deed: Deed, caution: Caution) -> Ruling | None:
    """The first sign that it would change its site."""
    if deed.method not in ("GET", "HEAD", "OPTIONS", "POST"):
        return _refusal("other-method", Reason.ACTION, deed, deed.method)
    if writes := reads.graphql_operations(deed.url, deed.body) - {"query"}:
        return _refusal("graphql-mutation", Reason.ACTION, deed, min(writes))
    phrases = [*_in_path(deed.url), *_in_query(deed.url), *_in_label(deed.label), *_in_call(deed)]
    for rule, least_caution, places, is_a_sign in _SIGNS:
        for place, words, sign in phrases if caution >= least_caution else ():
            if place in places and is_a_sign(words):
                return _refusal(rule, Reason.LOGOUT if rule == "signs-out" else Reason.ACTION, deed, sign)
    return None


@dataclass(frozen=True)
class Harm:
    """Which links one hunt leaves alone: those that act, and those that lead where acting is to be expected."""

    signed_in: bool = False
    open_areas: frozenset[str] = frozenset()  # the administration areas that its seeds lie in

    @classmethod
    def of(cls, signed_in: bool, seeds: Iterable[str]) -> Harm:
        return cls(signed_in, frozenset(filter(None, map(_administration_area, seeds))) if signed_in else frozenset())

    def ruling(self, url: str = "", label: str = "") -> Ruling | None:
        if not self.signed_in and not _MAY_ACT.search(url):
            return None
        link = Deed(url, label)
        if found := acts(link, Caution.SIGNED_IN if self.signed_in else Caution.ANYONE):
            return found
        if self.signed_in and (area := _administration_area(url)) and area not in self.open_areas:
            return _refusal("administration-area", Reason.ACTION, link, area.rpartition(":")[2])
        token = _anti_forgery_token(url)
        return _refusal("anti-forgery-token", Reason.ACTION, link, token) if token else None


def _refusal(rule: str, reason: Reason, deed: Deed, sign: str) -> Ruling:
    where = "label" if sign in deed.label else "address" if deed.method == "GET" else "request"
    return Ruling(rule, State.EXCLUDED, reason, f"its {where} has {sign}", pattern=re.escape(sign))


def names_a_thing(url: str) -> bool:
    """Without a thing to act on, an address that names an act is a page that explains it."""
    return bool(urls.parameters(url)) or any(map(_ID.fullmatch, urls.segments(url)))


def commands(url: str, body: bytes | None) -> list[str]:
    """What a request calls: the last part of its path that is no id, and its `action` or the like."""
    called = next((each for each in reversed(urls.segments(url)) if not _ID.fullmatch(each)), "")
    names, arguments = listed("commands", "parameters") | {"operationname"}, payload.arguments(url, body)
    return [called, *sorted(value for path, value in arguments.items() if payload.name_of(path).lower() in names)]


def guarded_by_token(links: Sequence[str], page: str) -> set[str]:
    """Those of a page's links whose plain `token` is neither a document's signature nor a session id."""
    tokens = {url: token for url in links if "?" in url and (token := plain_token(url))}
    if not tokens:
        return set()
    site, values = urls.split(page).site, list(tokens.values())
    commonest = max(set(values), key=values.count)
    own_links = sum(urls.split(url).site == site for url in links)
    is_session = values.count(commonest) >= _SESSION_LINKS and values.count(commonest) > own_links / 2
    sessions = {plain_token(page), commonest if is_session else None}
    return {
        url
        for url, token in tokens.items()
        if not (token in sessions or _is_file(url)) or acts(Deed(url), Caution.SIGNED_IN)
    }


def plain_token(url: str) -> str | None:
    return next((value for name, value in urls.parameters(url) if name.lower() in listed("tokens", "plain")), None)


def _is_file(url: str) -> bool:
    names = (urls.split(url).path, *(value for _, value in urls.parameters(url)))
    return any("." in name and name.rpartition(".")[2].lower() in STATIC_EXTENSIONS for name in names) or any(
        _without_extension(segment) == ["download"] for segment in urls.segments(url)
    )


def _is_anti_forgery(name: str) -> bool:
    return name.lower() in listed("tokens", "anti_forgery") or bool(_ANTI_FORGERY.fullmatch(name.lower()))


def _anti_forgery_token(url: str) -> str | None:
    for name, value in urls.parameters(url):
        if _is_anti_forgery(name) and (len(name) != 32 or value == "1"):
            return f"{name}=" if len(name) != 32 else urls.split(url).path
    segments = urls.segments(url)
    for name, value in pairwise(segments):
        if _SECRET.fullmatch(value) and len(name) < 32 and _is_anti_forgery(name):
            return f"/{name}/"
    return None


def _administration_area(url: str) -> str | None:
    """The site and the path up to the area's name, such as "example.com:/shop/admin"."""
    site, segments = urls.split(url).site, [segment.lower() for segment in urls.segments(url)]
    if site.startswith("admin."):
        return f"{site}:{site}"
    for place, segment in enumerate(segments):
        if segment in listed("administration", "areas") or re.fullmatch(r"admin\d\w*", segment):
            return f"{site}:/{'/'.join(segments[: place + 1])}"
        if segment in listed("administration", "subjects") and "wp-admin" not in segments:
            break
    return None


_Phrase = tuple[str, list[str], str]  # its place, its words, and how it is written there


def _in_path(url: str) -> Iterator[_Phrase]:
    segments, parameters = urls.segments(url), urls.parameters(url)
    for segment in segments[:-1] if urls.extension(url) in STATIC_EXTENSIONS else segments:
        words = _without_extension(segment)
        yield "path", words, f"/{segment}"
        if parameters or "_" in segment or segment.endswith(".php"):
            yield "program", words, f"/{segment}"
            yield "path", words[1:], f"/{segment}"  # as in "admin_delete_user.php"
    last = next((segment for segment in reversed(segments) if not segment.isdigit()), "")
    if _names_a_cart(url) and names_a_thing(url):
        yield "cart", _without_extension(last), f"/{last}"
    if any(re.search(r"\d|@", value) for _, value in parameters) or (parameters and last not in segments[-1:]):
        yield "with-id", _without_extension(last), f"/{last}"


def _in_query(url: str) -> Iterator[_Phrase]:
    of_a_cart = ("cart",) if _names_a_cart(url) else ()
    for name, value in urls.parameters(url):
        with_id = ("counter",) if value.isdigit() and "like" not in name else ()
        yield from ((place, split(name), f"{name}=") for place in ("name", *with_id, *of_a_cart))
        pair, words = f"{name}={value}", split(value)
        if payload.name_of((name.lower(),)) in listed("commands", "parameters"):
            yield from ((place, form, pair) for place in ("command", *of_a_cart) for form in (words, words[1:]))
        elif "/" in value and not joined(name).startswith(tuple(listed("views", "returns"))):
            yield from (("path", split(part), pair) for part in value.split("/"))
        elif name.lower() not in listed("commands", "subjects"):
            yield from ((place, words, pair) for place in ("value", *of_a_cart))


def _in_label(label: str) -> Iterator[_Phrase]:
    for line in label.splitlines():
        words = split(re.sub(r"\(.*", "", line))
        yield "label", list(dropwhile(listed("commands", "openers").__contains__, words)), line
        yield "control", [word for word in words if not word.isdigit()], line


def _in_call(deed: Deed) -> Iterator[_Phrase]:
    """A GET of a file, such as buy.html, calls nothing."""
    is_a_file = urls.extension(deed.url) in (*PAGE_EXTENSIONS, *STATIC_EXTENSIONS, "json")
    for command in commands(deed.url, deed.body) if deed.method == "POST" or not is_a_file else ():
        yield "call", split(command), command
        yield from (("word", [form], command) for word in split(command) for form in (word, word.removesuffix("s")))
    yield from (("state", [last], f"/{last}") for last in re.findall(r"/\d+/(\w+)/?$", urls.split(deed.url).path))


def _names_a_cart(url: str) -> bool:
    said = [f"{name} {value}" for name, value in urls.parameters(url) if name not in listed("commands", "subjects")]
    return not listed("commands", "carts").isdisjoint(split(" ".join([*urls.segments(url)[-3:], *said])))


def _without_extension(segment: str) -> list[str]:
    return split(re.sub(r"\.\w{2,6}$", "", segment))


def _verbs(names: str, nouns: int = 1, either_end: bool = False) -> Callable[[list[str]], bool]:
    """Finds a verb of these lists with at most so many other words. So "Approved suppliers" is no command."""

    def is_a_command(words: list[str]) -> bool:
        verbs, fillers = listed("commands", *names.split()), listed("commands", "fillers")
        cuts = [(words[:cut], words[cut:]) for cut in range(1, len(words) + 1) if len(words) <= 6]
        if either_end:
            cuts += [(rest, start) for start, rest in cuts]
        for verb, others in cuts:
            if "".join(verb) in verbs and sum(not each.isdigit() and each not in fillers for each in others) <= nouns:
                return True
        glued = words[0] if len(words) == 1 and nouns else ""
        return any(glued.removesuffix(noun) in verbs for noun in listed("commands", "nouns") if glued.endswith(noun))

    return is_a_command


def _public(names: str, nouns: int = 1) -> Callable[[list[str]], bool]:
    """The same, but for what only shows or filters, such as "vote_results" and "has_vote"."""
    is_a_command = _verbs(names, nouns, either_end=True)
    return lambda words: is_a_command(words) and words[0] != "has" and listed("commands", "showing").isdisjoint(words)


def _marks(words: list[str]) -> bool:
    has_verb = not listed("commands", "mark_verbs").isdisjoint([*words[:1], *words[-1:]])
    return has_verb and len(words) <= 5 and not listed("commands", "marks").isdisjoint(words)


def _is_unspaced_command(words: list[str]) -> bool:
    japanese, chinese = ("|".join(listed("commands", language)) for language in ("japanese", "chinese"))
    return bool(re.fullmatch(rf"(?:.{{1,8}}を|.{{0,4}})(?:{japanese})(?:する)?|(?:{chinese}).{{0,3}}", "".join(words)))


def _has_unspaced_verb(words: list[str]) -> bool:
    return len(label := "".join(words)) <= 12 and any(verb in label for verb in listed("commands", "acts_unspaced"))


# A rule's name, the least caution that heeds it, the places of a phrase that it looks in, and what it looks for.
_SIGNS: tuple[tuple[str, Caution, set[str], Callable[[list[str]], bool]], ...] = (
    ("signs-out", Caution.SIGNED_IN, {"path", "command"}, _verbs("sign_out", either_end=True)),
    ("signs-out", Caution.SIGNED_IN, {"name", "label"}, _verbs("sign_out")),
    ("signs-out", Caution.SIGNED_IN, {"value"}, _verbs("sign_out", nouns=0)),
    ("public-command", Caution.ANYONE, {"name", "with-id"}, _public("public", nouns=0)),
    ("public-command", Caution.ANYONE, {"counter"}, _public("public")),
    ("public-command", Caution.ANYONE, {"command"}, _public("public public_in_commands")),
    ("public-command", Caution.ANYONE, {"cart"}, _public("public cart_verbs")),
    ("acts-by-address", Caution.SIGNED_IN, {"path", "command"}, _verbs("english other", either_end=True)),
    ("acts-by-address", Caution.SIGNED_IN, {"command"}, _verbs("in_queries", either_end=True)),
    ("acts-by-address", Caution.SIGNED_IN, {"name"}, _verbs("english")),
    ("acts-by-address", Caution.SIGNED_IN, {"name"}, _verbs("other in_queries", nouns=0)),
    ("acts-by-address", Caution.SIGNED_IN, {"value"}, _verbs("english other", nouns=0)),
    ("acts-by-address", Caution.SIGNED_IN, {"path"}, _verbs("short", nouns=0)),
    ("acts-by-address", Caution.SIGNED_IN, {"program"}, _verbs("short")),
    ("acts-by-address", Caution.SIGNED_IN, {"path", "command"}, _marks),
    ("acts-by-label", Caution.SIGNED_IN, {"label"}, _verbs("english")),
    ("acts-by-label", Caution.SIGNED_IN, {"label"}, _verbs("other", either_end=True)),
    ("acts-by-label", Caution.SIGNED_IN, {"label"}, _marks),
    ("acts-by-label", Caution.SIGNED_IN, {"label"}, _is_unspaced_command),
    ("call-to-action", Caution.PRESS, {"control"}, _verbs("acts", nouns=5)),
    ("call-to-action", Caution.PRESS, {"control"}, _verbs("acts_abroad", nouns=5, either_end=True)),
    ("call-to-action", Caution.PRESS, {"control"}, _verbs("acts_alone cart_labels", nouns=0, either_end=True)),
    ("call-to-action", Caution.PRESS, {"control"}, _has_unspaced_verb),
    ("calls-a-change", Caution.PRESS, {"call"}, _verbs("changes", nouns=2)),
    ("calls-a-write", Caution.POST, {"word"}, _verbs("writes", nouns=0)),
    ("calls-a-write", Caution.POST, {"path"}, _verbs("of_the_reader", nouns=0)),
    ("calls-a-write", Caution.POST, {"state"}, _verbs("states", nouns=0)),
)
