"""Tells the links that change something on a site from those that only show something.

Each rule gives the reason and a regular expression for the addresses of its kind, which `--follow` would take.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, pairwise

from longinus import urls
from longinus.model import Gap, Reason
from longinus.rules.extensions import STATIC_EXTENSIONS
from longinus.rules.words import joined, listed, split

_ANTI_FORGERY = re.compile(
    r".*[cx]srf.*|.*(?:[_-]|wp|ajax)nonce|[\da-f]{32}"
)  # the last is Joomla's, whose name is the secret
_SECRET = re.compile(r"(?=.*(?:\d|[a-z][A-Z]))[\w,=]{10,}", re.ASCII)
_OPENS_AN_EDITOR = re.compile(r"\w+-new\.php|customize\.php|site-editor\.php")
_MAY_ACT = re.compile(r"\?|cart|key|tok|srf|nonce", re.I)  # for anyone: this spares most addresses a closer look
_SESSION_LINKS = 5  # that must share a plain token before it is taken for a session id


@dataclass(frozen=True)
class Harm:
    """The rules for one hunt."""

    signed_in: bool = False
    open_areas: frozenset[str] = frozenset()  # the administration areas that its seeds lie in

    @classmethod
    def of(cls, signed_in: bool, seeds: Iterable[str]) -> Harm:
        return cls(signed_in, frozenset(filter(None, map(_administration_area, seeds))) if signed_in else frozenset())

    def by_address(self, url: str) -> Gap | None:
        if not self.signed_in and not _MAY_ACT.search(url):
            return None
        if self.signed_in and (sign := _command_in_address(url, Reason.LOGOUT)):
            return Gap(Reason.LOGOUT, re.escape(sign))
        area = _administration_area(url) if self.signed_in else None
        if area and area not in self.open_areas:
            return Gap(Reason.ACTION, re.escape(area.rpartition(":")[2]))
        sign = _anti_forgery_token(url) or _public_command(url)
        sign = sign or (_command_in_address(url, Reason.ACTION) if self.signed_in else None)
        return Gap(Reason.ACTION, re.escape(sign)) if sign else None

    def by_label(self, label: str) -> Reason | None:
        """`label` has a line for each of a page's links to one address."""
        return _command_in_label(label) if self.signed_in and label else None


def is_a_command(url: str) -> bool:
    """Whether an address would delete, sign out or the like, if it were requested in somebody's name."""
    return any(_command_in_address(url, reason) for reason in (Reason.ACTION, Reason.LOGOUT))


def says_it_buys(url: str, label: str) -> bool:
    """Whether a link with a query says only "Add to cart" or the like. A product's own page may be linked so too."""
    return "?" in url and all(joined(line) in listed("commands", "cart_labels") for line in label.split("\n"))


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
        if not (token in sessions or _is_file(url)) or _command_in_address(url, Reason.ACTION)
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


def _public_command(url: str) -> str | None:
    """What anyone can do by a link: fill a cart, vote, subscribe."""
    parameters, verbs = urls.parameters(url), listed("commands", "public")
    if not parameters and "cart" not in url:
        return None
    segments = urls.segments(url)
    names_a_thing = any(re.search(r"\d|@", value) for _, value in parameters) or "".join(segments[-1:]).isdigit()
    values = [value for name, value in parameters if name.lower() not in listed("commands", "subjects")]
    words = {word for text in (*segments[-3:], *values, *dict(parameters)) for word in split(text)}
    if is_cart := bool(words & listed("commands", "carts")):
        verbs |= listed("commands", "cart_verbs")
    for name, value in parameters:
        if _is_public(split(name), verbs, nouns=int(is_cart or (value.isdigit() and "like" not in name))):
            return f"{name}="
        may_command = _takes_commands(name) or (is_cart and value in values)
        if may_command and _is_public(split(value)[-2 if "/" in value else 0 :], verbs | {"delete"}):
            return f"{name}={value}"
    # A path that ends in the verb is often a page that explains it, unless the address also names a thing to act on.
    last = next((segment for segment in reversed(segments) if not segment.isdigit()), "")
    is_a_command = _is_public(_without_extension(last), verbs, nouns=int(is_cart))
    return f"/{last}" if is_a_command and (names_a_thing or (is_cart and parameters)) else None


def _is_public(words: list[str], verbs: frozenset[str], nouns: int = 1) -> bool:
    is_a_filter = words[:1] == ["has"] or not listed("commands", "showing").isdisjoint(words)
    glued = re.fullmatch(r"add(?:to|2)?(\w+)", "".join(words))
    return not is_a_filter and (
        _is_command(words, verbs, nouns, either_end=True) or bool(glued and glued[1] in listed("commands", "carts"))
    )


def _takes_commands(name: str) -> bool:
    """Some programs nest it, as in "news[action]"."""
    return name.lower().removesuffix("]").rpartition("[")[2] in listed("commands", "parameters")


def _command_in_address(url: str, reason: Reason) -> str | None:
    acts, parameters, segments = reason == Reason.ACTION, urls.parameters(url), urls.segments(url)
    verbs = listed("commands", "english", "other") if acts else listed("commands", "sign_out")

    def is_one(words: list[str], verbs: frozenset[str], is_a_program: bool) -> bool:
        # A program's name may be short for its verb, or have a word on each side, as in "admin_delete_user.php".
        forms = (words, words[1:]) if is_a_program else (words,)
        is_short = acts and (words == ["del"] or (is_a_program and _is_command(words, frozenset({"del"}))))
        return is_short or (acts and _marks(words)) or any(_is_command(form, verbs, either_end=True) for form in forms)

    for segment in segments[:-1] if urls.extension(url) in STATIC_EXTENSIONS else segments:
        is_a_program = bool(parameters) or "_" in segment or segment.endswith(".php")
        if is_one(_without_extension(segment), verbs, is_a_program) or (acts and _OPENS_AN_EDITOR.fullmatch(segment)):
            return f"/{segment}"
    wider = verbs | listed("commands", "in_queries") if acts else verbs
    for name, value in parameters:
        if _is_command(split(name), wider, nouns=int(not acts or _leads_with_verb(name))):
            return f"{name}="
        # Under any other name, a value is a command only if it is a route or nothing but the verb.
        if _takes_commands(name):
            found = is_one(split(value), wider, is_a_program=True)
        elif "/" in value and not joined(name).startswith(tuple(listed("views", "returns"))):
            found = any(is_one(split(part), verbs, is_a_program=False) for part in value.split("/"))
        else:
            plain = verbs | {"admin"} if acts and name in ("page", "p") else verbs
            found = name.lower() not in listed("commands", "subjects") and joined(value) in plain
        if found:
            return f"{name}={value}"
    return None


def _leads_with_verb(name: str) -> bool:
    """Whether a parameter is like "delete_id", and not like "new_page"."""
    return bool(listed("commands", "english").intersection(split(name)[:1]))


@lru_cache(4096)
def _command_in_label(label: str) -> Reason | None:
    for line in label.split("\n"):
        words = list(dropwhile(listed("commands", "openers").__contains__, split(re.sub(r"\(.*", "", line))))
        if _is_command([word for word in words if word != "me"], listed("commands", "sign_out")):
            return Reason.LOGOUT
        if (
            _is_command(words, listed("commands", "english"))
            or _is_command(words, listed("commands", "other"), either_end=True)
            or _marks(words)
            or _is_unspaced_command("".join(words))
        ):
            return Reason.ACTION
    return None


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
