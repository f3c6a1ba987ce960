"""What a page's source is made of, whatever it says: its scripts and its sorts of markup, which make its kind."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus import urls
from longinus.evidence import Kind
from longinus.extract.runnables import LITERAL

_Attributes = Mapping[str, str | None]

_DIGITS = re.compile(r"\d+")
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_LONG_CODE = 200  # characters. In so much, a minifier may give out names of one or two letters anew for each page.
_VALUES = frozenset(("true", "false", "null", "undefined", "void"))
_TEMPLATE_STRING = re.compile(r"`[^`]*`")
# As a bundler names a chunk: `page-3fa9c1.js`, or `intro.md.D0GZaQZD.lean.js`.
_HASH = re.compile(r"(?:^|[.~_-])(?:(?=[a-f]*\d)[0-9a-f]{5,}|(?=[\w-]{0,7}(?:\d|[a-z][A-Z]|[A-Z]{2}))[\w-]{8,})\.")
# The attributes whose value says what an element is. That of any other is the page's data.
_TELLING = re.compile(r"^(?:type|role|rel|as|is|http-equiv)$|component|module|widget|controller|toggle|behavior")
_TOPIC = re.compile(r"(?:product_)?(?:tag|category|cat|author|highlight|language)-")
_SIGNS = re.compile(r"[\W_]+")
_LONGEST_PLACEHOLDER = 40  # characters
_OF_A_TEXT = "h1, h2, h3, h4, pre, a[href]"  # no placeholder has these
_SHORTEST_NAME = 3
_FRAMES = frozenset(("iframe", "frame", "object", "embed"))
_CONTROLS = frozenset(("button", "select", "input", "textarea", "form"))
_MAY_BE_FILLED = frozenset(
    "div span p a section aside article main nav ul ol li table tbody td dd h1 h2 h3 b strong pre code output".split()
)
_ANCHORS = frozenset(("a", "span"))  # their ids name places in the text, and differ from page to page
# These tags stand in any prose, so they are no sorts.
_PROSE = frozenset(
    """a abbr b blockquote br cite code col colgroup dd dfn dl dt em h1 h2 h3 h4 h5 h6 hr i kbd li pre samp small
    strong sub sup td th u var""".split()
)
# A manual has hundreds of classes for these, each for some sort of term.
_TERMS = frozenset("code dl dt em i pre".split())
# No script looks for what colours code or draws a picture.
_ELEMENTS = "*:not(pre span, code span, dt span, svg *, math *)"
_PLAIN_ATTRIBUTES = frozenset("class id href style nonce title lang dir alt width height start colspan rowspan".split())


def kind_of(html: str, url: str) -> tuple[Kind, str]:
    """With the code and the data that stand in the page, where no reader sees them."""
    scripts, sorts, unseen = Counter[str](), set[str](), list[str]()
    own_name, seen = _name_of(url), set[object]()
    for node in LexborHTMLParser(html, scripting=True).css(_ELEMENTS):
        tag, named = node.tag or "", node.attributes
        if _is_plain_prose(node, tag, named):
            continue
        if tag == "script":
            unseen.append(code := node.text())
            script = _script(named, code, url)
            scripts[script] = scripts[script] + 1 if named.get("src") else 1  # data comes in any number of pieces
        elif tag == "template":
            unseen.append(node.html or "")
        sorts.update(_as_a_whole(node, tag, named, url))
        if (key := (tag, *named.items())) not in seen:
            seen.add(key)
            classes = () if tag in _TERMS else _classes(node, own_name)
            sorts.update(_sorts(tag, named), (f"{tag}.{each}" for each in classes))
            unseen += (value for name, value in named.items() if value and name.startswith(("data-", "on")))
    digest = hashlib.sha256(repr(sorted(scripts.items())).encode()).hexdigest()[:12]
    return Kind(digest, frozenset(_DIGITS.sub("0", sort)[:200] for sort in sorts)), "\n".join(unseen)


def _is_plain_prose(node: LexborNode, tag: str, named: _Attributes) -> bool:
    has_no_sign = tag in _PROSE and named.keys() <= _PLAIN_ATTRIBUTES and (tag in _TERMS or "class" not in named)
    return has_no_sign and bool(node.child) and not _leads_nowhere(named)


def _script(named: _Attributes, code: str, url: str) -> str:
    """Less the page's own data, chunk and nonce."""
    if source := named.get("src"):
        folder, _, name = (urls.resolve(source, url) or source).partition("?")[0].rpartition("/")
        return _DIGITS.sub("0", f"{folder}/{'*' if _HASH.search(name[-100:]) else name}")
    if "json" in (kind := named.get("type") or ""):
        return kind + _DIGITS.sub("0", named.get("id") or "")
    code = _TEMPLATE_STRING.sub(" ", LITERAL.sub(" ", code))
    names = set(_NAME.findall(code)) - _VALUES
    return " ".join(sorted(name for name in names if len(name) > 2 or len(code) < _LONG_CODE))


def _sorts(tag: str, named: _Attributes) -> Iterator[str]:
    """Each is written as a selector."""
    if tag not in _PROSE:
        yield tag
    for name, value in named.items():
        if _TELLING.search(name) or (name == "name" and tag == "meta"):
            yield f"{tag}[{name}={value}]"
        elif name not in _PLAIN_ATTRIBUTES:
            yield f"{tag}[{name}]"


def _as_a_whole(node: LexborNode, tag: str, named: _Attributes, url: str) -> Iterator[str]:
    """A frame, a control and a place that a script may fill are told apart more finely than plain text is."""
    if tag in _FRAMES:
        address = urls.resolve(named.get("src") or named.get("data") or "", url)
        yield f"{tag}[src*={urls.split(address).host if address else ''}]"
    elif tag in _CONTROLS or "onclick" in named or (tag == "a" and _leads_nowhere(named)):
        is_plain = tag == "button" and not named.get("class")  # then only its label tells it from others
        yield _in_its_place(node, url) + (f" “{node.text(strip=True)[:30]}”" if is_plain else "")
    elif tag in _MAY_BE_FILLED and (room := _room_in(node, tag, named)):
        yield ".".join([tag, *_classes(node, "")]) + ("[id]" if "id" in named else "") + room
        if named.get("id") and tag not in _ANCHORS:
            yield f"{tag}#{named['id']}"


def _room_in(node: LexborNode, tag: str, named: _Attributes) -> str | None:
    """Whether it is empty, or holds no more than a few words that a script may replace."""
    if not (child := node.child) or (child.is_text_node and not child.next and not child.text(strip=True)):
        return ":empty" if tag not in _PROSE or named else None
    is_a_box = tag == "div" and "class" in named and not node.css_first("p")
    may_be_a_mount = is_a_box or ("id" in named and tag not in _ANCHORS and tag not in _PROSE)
    if may_be_a_mount and len(node.text(strip=True)) < _LONGEST_PLACEHOLDER and not node.css_first(_OF_A_TEXT):
        return ":short"
    return None


def _leads_nowhere(link: _Attributes) -> bool:
    href = (link.get("href") or "").strip().lower()
    return href == "#" or href.startswith("javascript:")


def _in_its_place(node: LexborNode, url: str) -> str:
    parent, own = (".".join([each.tag or "", *_classes(each, _name_of(url))]) for each in (node.parent or node, node))
    return f"{parent} > {own}" + ("[id]" if "id" in node.attributes else "")


def _classes(node: LexborNode, own_name: str) -> list[str]:
    """Less those of a wrapper that name the page, its topics or the language of its code."""
    classes = sorted((node.attributes.get("class") or "").split())
    if node.tag == "span":  # those of one or two letters colour code
        classes = [each for each in classes if len(each) > 2]
    data = [each for each in classes if _TOPIC.match(each) or (own_name and own_name in _plain(each))]
    is_a_wrapper = data and any(child.is_element_node for child in node.iter())
    return [each for each in classes if each not in data] if is_a_wrapper else classes


@lru_cache(64)
def _name_of(url: str) -> str:
    """The last part of its address, unless that is so short that any class may hold it."""
    names = (_plain(unquote(each).rsplit(".", 1)[0]) for each in reversed(urls.split(url).path.split("/")))
    name = next((each for each in names if each not in ("", "index")), "")
    return name if len(name) >= _SHORTEST_NAME else ""


def _plain(name: str) -> str:
    return _SIGNS.sub("", name).lower()
