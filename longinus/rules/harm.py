"""Whether a link, a control or a request would change something on its site. `acts` is the one rule for all three."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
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
_OPENS_AN_EDITOR = re.compile(r"\w+-new\.php|customize\.php|site-editor\.php")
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
    for rule, least_caution, reason, find in _SIGNS:
        if caution >= least_caution and (sign := find(deed)):
            return _refusal(rule, reason, deed, sign)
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
        found = acts(link, Caution.SIGNED_IN if self.signed_in else Caution.ANYONE)
        if found and found.reason is Reason.LOGOUT:
            return found
        if self.signed_in and (area := _administration_area(url)) and area not in self.open_areas:
            return _refusal("administration-area", Reason.ACTION, link, area.rpartition(":")[2])
        token = _anti_forgery_token(url)
        return _refusal("anti-forgery-token", Reason.ACTION, link, token) if token else found


def _refusal(rule: str, reason: Reason, deed: Deed, sign: str) -> Ruling:
    where = "label" if sign in deed.label else "address" if deed.method == "GET" else "request"
    return Ruling(rule, State.EXCLUDED, reason, f"its {where} has {sign}", pattern=re.escape(sign))


def says_it_buys(url: str, label: str) -> bool:
    """Whether a link with a query says only "Add to cart" or the like. A product's own page may be linked so too."""
    return "?" in url and all(joined(line) in listed("commands", "cart_labels") for line in label.split("\n"))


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
        if not (token in sessions or _is_file(url)) or _command_in_address(Deed(url))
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


def _public_command(deed: Deed) -> str | None:
    """What anyone can do by a link: fill a cart, vote, subscribe."""
    parameters, segments, verbs = urls.parameters(deed.url), urls.segments(deed.url), listed("commands", "public")
    if not parameters and "cart" not in deed.url:
        return None
    values = [value for name, value in parameters if name.lower() not in listed("commands", "subjects")]
    words = split(" ".join([*segments[-3:], *values, *dict(parameters)]))
    if is_cart := not listed("commands", "carts").isdisjoint(words):
        verbs |= listed("commands", "cart_verbs")
    for name, value in parameters:
        if _is_public(split(name), verbs, nouns=int(is_cart or (value.isdigit() and "like" not in name))):
            return f"{name}="
        may_command = _takes_commands(name) or (is_cart and value in values)
        if may_command and _is_public(split(value)[-2 if "/" in value else 0 :], verbs | {"delete"}):
            return f"{name}={value}"
    return _public_path(deed.url, verbs, is_cart)


def _public_path(url: str, verbs: frozenset[str], is_cart: bool) -> str | None:
    """A path that ends in the verb is often a page that explains it, unless the address names a thing to act on."""
    parameters, segments = urls.parameters(url), urls.segments(url)
    has_an_id = any(re.search(r"\d|@", value) for _, value in parameters) or "".join(segments[-1:]).isdigit()
    last = next((segment for segment in reversed(segments) if not segment.isdigit()), "")
    is_a_command = _is_public(_without_extension(last), verbs, nouns=int(is_cart))
    return f"/{last}" if is_a_command and (has_an_id or (is_cart and parameters)) else None


def _is_public(words: list[str], verbs: frozenset[str], nouns: int = 1) -> bool:
    is_a_filter = words[:1] == ["has"] or not listed("commands", "showing").isdisjoint(words)
    glued = re.fullmatch(r"add(?:to|2)?(\w+)", "".join(words))
    return not is_a_filter and (
        _is_command(words, verbs, nouns, either_end=True) or bool(glued and glued[1] in listed("commands", "carts"))
    )


def _takes_commands(name: str) -> bool:
    return payload.name_of((name.lower(),)) in listed("commands", "parameters")


def _signs_out(deed: Deed) -> str | None:
    verbs = listed("commands", "sign_out")
    said = (line for line, words in _lines(deed) if _is_command([word for word in words if word != "me"], verbs))
    return _verb_in_path(deed.url, verbs) or _verb_in_query(deed.url, verbs, verbs) or next(said, None)


def _command_in_address(deed: Deed) -> str | None:
    verbs = listed("commands", "english", "other")
    editors = (f"/{segment}" for segment in urls.segments(deed.url) if _OPENS_AN_EDITOR.fullmatch(segment))
    found = _verb_in_path(deed.url, verbs) or next(editors, None)
    return found or _verb_in_query(deed.url, verbs, verbs | listed("commands", "in_queries"))


def _verb_in_path(url: str, verbs: frozenset[str]) -> str | None:
    segments = urls.segments(url)
    for segment in segments[:-1] if urls.extension(url) in STATIC_EXTENSIONS else segments:
        is_a_program = bool(urls.parameters(url)) or "_" in segment or segment.endswith(".php")
        if _is_a_call(_without_extension(segment), verbs, is_a_program):
            return f"/{segment}"
    return None


def _verb_in_query(url: str, verbs: frozenset[str], wider: frozenset[str]) -> str | None:
    """The `wider` verbs count only as a parameter's name, or as the value of one that takes commands."""
    for name, value in urls.parameters(url):
        # "delete_id" leads with its verb, and "new_page" has none.
        if _is_command(split(name), wider, nouns=int(wider == verbs or _leads_with(name, "english"))):
            return f"{name}="
        if _takes_commands(name):
            found = _is_a_call(split(value), wider, is_a_program=True)
        elif "/" in value and not joined(name).startswith(tuple(listed("views", "returns"))):
            found = any(_is_a_call(split(part), verbs, is_a_program=False) for part in value.split("/"))
        else:
            plain = verbs | (wider & {"admin"}) if name in ("page", "p") else verbs
            found = name.lower() not in listed("commands", "subjects") and joined(value) in plain
        if found:
            return f"{name}={value}"
    return None


def _leads_with(name: str, verbs: str) -> bool:
    return not listed("commands", verbs).isdisjoint(split(name)[:1])


def _is_a_call(words: list[str], verbs: frozenset[str], is_a_program: bool) -> bool:
    """A program's name may be short for its verb, or have a word on each side, as in "admin_delete_user.php"."""
    is_short = words == ["del"] or (is_a_program and _is_command(words, frozenset({"del"})))
    if "delete" in verbs and (is_short or _marks(words)):
        return True
    return any(_is_command(form, verbs, either_end=True) for form in ((words, words[1:]) if is_a_program else (words,)))


def _lines(deed: Deed) -> list[tuple[str, list[str]]]:
    """Each line of its label, with the words that may be its command."""
    is_opener = listed("commands", "openers").__contains__
    return [(line, list(dropwhile(is_opener, split(re.sub(r"\(.*", "", line))))) for line in deed.label.splitlines()]


def _command_in_label(deed: Deed) -> str | None:
    for line, words in _lines(deed):
        if (
            _is_command(words, listed("commands", "english"))
            or _is_command(words, listed("commands", "other"), either_end=True)
            or _marks(words)
            or _is_unspaced_command("".join(words))
        ):
            return line
    return None


def _call_to_action(deed: Deed) -> str | None:
    """A label that says to buy, send, accept or the like. "Order history" and "Sender details" do not."""
    label, words = deed.label, [word for word in split(deed.label) if not word.isdigit()]
    starts = {"".join(words[:cut]) for cut in (1, 2, 3)}
    alone = "".join(word for word in words if word not in listed("commands", "fillers"))
    found = (
        starts & listed("controls", "acts")
        or {*starts, *words[-1:]} & listed("controls", "acts_abroad")
        or {alone} & listed("controls", "acts_alone")
        or joined(label) in listed("commands", "cart_labels")
        or (len(label) <= 12 and any(word in label for word in listed("controls", "acts_unspaced")))
    )
    return label if found and len(words) <= 6 else None


def _other_method(deed: Deed) -> str | None:
    return deed.method if deed.method not in ("GET", "HEAD", "OPTIONS", "POST") else None


def _mutation(deed: Deed) -> str | None:
    return min(reads.graphql_operations(deed.url, deed.body) - {"query"}, default=None)


def _calls_a_change(deed: Deed) -> str | None:
    """Such as /like/12. A file of that name, such as buy.html, is only text."""
    if urls.extension(deed.url) in (*PAGE_EXTENSIONS, *STATIC_EXTENSIONS, "json"):
        return None
    called = commands(deed.url, None)
    return next((each for each in called if len(split(each)) <= 3 and _leads_with(each, "changes")), None)


def _calls_a_write(deed: Deed) -> str | None:
    """A write among the words of what it calls, or a thing of the reader's own, such as a cart, in its path."""
    words = {form for word in split(" ".join(commands(deed.url, deed.body))) for form in (word, word.removesuffix("s"))}
    own = listed("controls", "of_the_reader").intersection(urls.segments(deed.url.lower()))
    marked = re.findall(r"/\d+/(read|unread|viewed)/?$", urls.split(deed.url).path)
    return min({*(words & listed("controls", "writes")), *own, *marked}, default=None)


def _without_extension(segment: str) -> list[str]:
    return split(re.sub(r"\.\w{2,6}$", "", segment))


def _is_command(words: list[str], verbs: frozenset[str], nouns: int = 1, either_end: bool = False) -> bool:
    """Whether the words are one of `verbs` and at most so many `nouns`. So "Approved suppliers" is no command."""
    if len(words) > 6:
        return False

    def few(others: list[str]) -> bool:
        return sum(not word.isdigit() and word not in listed("commands", "fillers") for word in others) <= nouns

    for cut in range(1, len(words) + 1):
        if "".join(words[:cut]) in verbs and few(words[cut:]):
            return True
        if either_end and "".join(words[-cut:]) in verbs and few(words[:-cut]):
            return True
    glued = words[0] if len(words) == 1 and nouns else ""
    return any(glued.removesuffix(noun) in verbs for noun in listed("commands", "nouns") if glued.endswith(noun))


def _marks(words: list[str]) -> bool:
    if listed("commands", "mark_verbs").intersection(words[:1] + words[1:][-1:]):
        return len(words) <= 5 and bool(listed("commands", "marks").intersection(words))
    return len(words) == 1 and bool(re.fullmatch(r"mark(all)?(as)?(un)?read", words[0]))


def _is_unspaced_command(label: str) -> bool:
    japanese, chinese = ("|".join(listed("commands", language)) for language in ("japanese", "chinese"))
    return bool(re.fullmatch(rf"(?:.{{1,8}}を|.{{0,4}})(?:{japanese})(?:する)?|(?:{chinese}).{{0,3}}", label))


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


# A rule's name, the least caution that heeds it, its reason, and what finds its sign.
_SIGNS = (
    ("signs-out", Caution.SIGNED_IN, Reason.LOGOUT, _signs_out),
    ("other-method", Caution.ANYONE, Reason.ACTION, _other_method),
    ("graphql-mutation", Caution.ANYONE, Reason.ACTION, _mutation),
    ("public-command", Caution.ANYONE, Reason.ACTION, _public_command),
    ("acts-by-address", Caution.SIGNED_IN, Reason.ACTION, _command_in_address),
    ("acts-by-label", Caution.SIGNED_IN, Reason.ACTION, _command_in_label),
    ("call-to-action", Caution.PRESS, Reason.ACTION, _call_to_action),
    ("calls-a-change", Caution.PRESS, Reason.ACTION, _calls_a_change),
    ("calls-a-write", Caution.POST, Reason.ACTION, _calls_a_write),
)
