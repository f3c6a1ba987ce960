"""The one extractor: HTML to text and links, whether it came by HTTP or from the browser."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus import urls
from longinus.extract import walls
from longinus.extract.lines import BREAK, lines, tidy
from longinus.extract.links import hrefs_of, resolved
from longinus.extract.shadow import flatten
from longinus.extract.traits import marked, traits_of
from longinus.model import Content, Gap, Link, Traits
from longinus.rules.software import software_of

_BLOCKS = """address article aside blockquote button caption center dd details dialog dir div dl dt fieldset figcaption
figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li main menu nav ol optgroup option p search section select
summary table td textarea th ul br hr img input iframe object video audio canvas svg text title desc math mtd
foreignobject pre xmp listing plaintext""".split()
_PREFORMATTED = frozenset(("pre", "textarea", "xmp", "listing", "plaintext"))
_PRE_EDGE = "\x1f"
_NOT_TEXT = ["script", "style", "noscript", "template", "noembed", "noframes", "rp", "annotation"]
_VALUE_NOT_SHOWN = frozenset("hidden password checkbox radio file image range color".split())
_STYLED_BLOCK = re.compile(r"display\s*:\s*(?:block|list-item|table|(flex|grid|inline-flex|inline-grid))", re.I)
_RUNS = re.compile(r"\s*(?:module|.*(?:java|ecma|j|live)script.*|)\s*", re.I | re.S)
_HANDLER = re.compile(r"""on(?<=[\s"'/]on)(?!click|dblclick|mouse|key|submit|change|input|drag|touch)[a-z]+(?=\s*=)""")
_LETTER_BY_LETTER = re.compile(r">[^\W\d]</(div|span|tspan)><\1")
_REFRESH = re.compile(r"""\s*(\d[\d.]*|\.[\d.]*)\s*[;,]?\s*(?:url\s*=\s*)?(?:(["'])(.*?)(?:\2|$)|(.*))""", re.I | re.S)
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|input|meta|link|area|base|col|wbr)\b)([\w:-]+)((?:\s[^<>]*)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)


@dataclass(frozen=True)
class Markup:
    """What the extractor learns from one HTML document."""

    content: Content
    needs_browser: bool
    refresh: tuple[float, str] | None  # after how many seconds the page moves on by itself, and where to
    wall: Gap | None
    traits: Traits


def read_html(source: str, url: str, encoding: str = "utf-8") -> Markup:
    lowered = lower(source)
    tree = parse(source, lowered)
    needs_browser = _has_something_to_run(tree, lowered)
    base = _base(tree, url) if "<base" in lowered else url
    refresh = None
    if "refresh" in lowered and (meta := tree.css_first('meta[http-equiv="refresh" i][content]')):
        refresh = parse_refresh(meta.attributes["content"] or "", base)
    hrefs = dict.fromkeys(hrefs_of(tree, lowered))
    links = resolved([*hrefs, *([Link(refresh[1])] if refresh else [])], base, encoding, url)
    if software := software_of(lowered):
        links = marked(links, software, tree, source, base)
    traits = traits_of(tree, source, lowered, base, software)
    title, text = text_of(tree, lowered)
    content = Content(title, text, links, walls.locked(tree, text) if traits.asks_for_password else None)
    wall = None if content.gap else walls.wall(tree, lowered, url, title, text, traits)
    return Markup(content, needs_browser, refresh, wall, traits)


def lower(source: str) -> str:
    """Only in ASCII, as tags are compared, which is several times faster."""
    return source.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def parse(source: str, lowered: str | None = None) -> LexborHTMLParser:
    """The tree that a reader would see, with shadow roots in their places."""
    tree = LexborHTMLParser(source, scripting=True)
    if "shadowrootmode" in (lowered or lower(source)):
        return LexborHTMLParser(flatten(tree), scripting=True)
    return tree


def from_xhtml(source: str) -> str:
    """XHTML as HTML, where `<script/>` would swallow the rest of the page and CDATA would be a comment."""
    return _SELF_CLOSED.sub(r"<\1\2></\1>", _CDATA.sub(lambda data: html.escape(data[1]), source))


def parse_refresh(value: str, base: str) -> tuple[float, str] | None:
    found = _REFRESH.match(value)
    url = found and urls.resolve(found[3] or found[4] or "", base)
    return (float(found[1].partition(".")[0] or 0), url) if found and url else None


def _base(tree: LexborHTMLParser, url: str) -> str:
    element = tree.css_first("base[href]")
    return (element and urls.resolve(element.attributes["href"] or "", url)) or url


def _has_something_to_run(tree: LexborHTMLParser, lowered: str) -> bool:
    scripts = tree.tags("script") if "<script" in lowered else ()
    if any(_RUNS.fullmatch(script.attributes.get("type") or "") for script in scripts):
        return True
    # Handlers that wait for the reader's hand do nothing on their own.
    handlers = [f"[{name}]" for name in set(_HANDLER.findall(lowered))]
    return bool((handlers or "frame" in lowered) and tree.css_first(",".join(["iframe", "frame", *handlers])))


def text_of(tree: LexborHTMLParser, lowered: str) -> tuple[str, str]:
    """The title and the text. `tree` is changed on the way, and `lowered` is its source in lower case."""
    # Each search for a tag walks the whole tree, so we make none for a tag that the source lacks.
    present = set(re.findall(r"<([a-z][a-z\d]*)", lowered)) | {"p", "br"}  # the parser makes these from a stray end tag
    tree.strip_tags([tag for tag in _NOT_TEXT if tag in present], recursive=False)
    title = ""
    if heading := tree.css_first("title:not(svg title)"):
        title = " ".join(heading.text().split())
        heading.decompose()
    for node in tree.tags("iframe") if "iframe" in present else ():
        if node.first_child:
            node.first_child.decompose()
    # A ruby's reading stands above the word, not in it.
    readings = tree.tags("rt") if "rt" in present else []
    above = "".join(node.text() for node in readings)
    for node in reversed(readings):
        node.decompose(recursive=False)
    _show_values(tree, present)
    _mark_blocks(tree, lowered, present)
    parts = (tree.root.text() if tree.root else "").split(_PRE_EDGE)
    parts[1::2] = [part.replace("\n", BREAK) for part in parts[1::2]]
    return tidy(title), tidy(lines(BREAK.join([title, *parts, above])))


def _show_values(tree: LexborHTMLParser, present: set[str]) -> None:
    """What a button, a field or a list of choices shows is text, though the markup has it in an attribute."""
    for node in tree.tags("input") if "input" in present else ():
        attributes = node.attributes
        if (value := attributes.get("value")) and (attributes.get("type") or "").lower() not in _VALUE_NOT_SHOWN:
            node.insert_before(BREAK + value)
    for node in tree.css("option[label], optgroup[label]") if "option" in present else ():
        if (label := node.attributes["label"]) and label != node.text().strip():
            node.insert_before(BREAK + label)


def _mark_blocks(tree: LexborHTMLParser, lowered: str, present: set[str]) -> None:
    blocks = [(tag, tree.tags(tag)) for tag in _BLOCKS if tag in present]
    if "display" in lowered:
        for node in tree.css('[style*="display" i]'):
            if styled := _STYLED_BLOCK.search(node.attributes["style"] or ""):
                boxes = (node, *(node.iter() if styled[1] else ()))
                blocks.append(("div", [box for box in boxes if box.is_element_node and box.tag != "html"]))
    if "tspan" in present:
        blocks.append(("div", tree.css("tspan[x]:is([y], [dy])")))
    for node in tree.tags("sup") if "sup" in present else ():
        if node.css_first("a") or node.text() in ("TM", "SM"):  # a footnote or a mark is no part of its word
            node.insert_before(" ")
    spelled = _LETTER_BY_LETTER.search(lowered)  # as animated headings are
    for tag, nodes in blocks:
        edge = _PRE_EDGE if tag in _PREFORMATTED else BREAK
        for node in nodes:
            if not (spelled and tag == "div" and _is_letter(node)):
                node.insert_before(edge)
                node.insert_after(edge)


def _is_letter(node: LexborNode) -> bool:
    text = node.text(deep=False)
    return len(text) == 1 and text.isalpha() and next(node.iter(), None) is None
