"""The text of an HTML tree, and the form that all extracted text has: one block to a line."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus.extract import as_seen
from longinus.extract.boxes import BOX, box_of_style
from longinus.late_pattern import late_pattern
from longinus.model import PASSING
from longinus.rules.places import GENERATED, VALUE_NOT_SHOWN

BREAK = "\x1e"  # marks the edge of a block, while a newline is still mere white space
_SURROGATE = re.compile("[\ud800-\udfff]")
BLOCKS = frozenset("""address article aside blockquote button caption center dd details dialog dir div dl dt fieldset
figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li main menu nav ol optgroup option p search
section select summary table td textarea th ul br hr img input iframe object video audio canvas svg text title desc math
mtd foreignObject pre xmp listing plaintext""".split())  # fmt: skip
_PREFORMATTED = frozenset(("pre", "textarea", "xmp", "listing", "plaintext"))
_PRE_EDGE = "\x1f"
_NOT_TEXT = ["script", "style", "noscript", "template", "noembed", "noframes", "rp", "annotation"]
# Thai, Lao, Burmese, Khmer, Chinese and Japanese, with their punctuation.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
)
_LINE_END = "\x1d"  # marks a <br>
_WRAPPED = late_pattern(rf"(?<={_UNSPACED}) *(?:\n|\n?[ \t]*{_LINE_END})[ \t\n]*(?={_UNSPACED})")
_LEADS_UNSPACED = [bytes([first]) for first in (0xE0, 0xE1, *range(0xE3, 0xEA))]  # in UTF-8
_LETTER_BY_LETTER = re.compile(r">[^\W\d]</(div|span|tspan)><\1")

Elements = defaultdict[str | None, list[LexborNode]]  # by tag, in the order of the document


class Text(NamedTuple):
    title: str
    whole: str  # which starts with the title
    headings: tuple[str, ...]  # the first few, the highest first
    as_seen: str = ""  # the lines that a reader sees otherwise than `whole` has them


def tidy(text: str) -> str:
    """`text` without the characters that mean something to the matcher, or that no database can store."""
    text = text.replace("\r\n", "\n").replace(PASSING, "\n").replace("\u00ad\n", "\n").replace("\0", "")
    try:
        text.encode()  # far quicker than a search for half characters
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def lines(text: str) -> str:
    """One line for each part between `BREAK`s, with white space collapsed."""
    return "\n".join(map(" ".join, filter(None, map(str.split, text.split(BREAK)))))


def runs_on(line: str, following: str) -> bool:
    """Whether the end of `line` is no space, as in Chinese or Thai."""
    return bool(_WRAPPED.search(f"{line[-1:]}\n{following[:1]}"))


def text_of(tree: LexborHTMLParser, lowered: str) -> Text:
    """`tree` is changed on the way, and `lowered` is its source in lower case."""
    title = ""
    if heading := tree.css_first("title:not(svg title)"):
        title = " ".join(heading.text().split())
        heading.decompose()
    by_tag = _elements(tree)
    for node in (each for tag in _NOT_TEXT for each in by_tag[tag]):
        node.decompose(recursive=False)
    for node in by_tag["iframe"]:
        if node.first_child:
            node.first_child.decompose()
    # A ruby's reading stands above the word, not in it.
    readings = by_tag["rt"]
    above = "".join(node.text() for node in readings)
    for node in reversed(readings):
        node.decompose(recursive=False)
    _show_values(by_tag)
    if GENERATED in lowered:
        _show_generated(tree)
    headings = [" ".join(node.text().split())[:200] for tag in ("h1", "h2") for node in by_tag[tag][:2]]
    boxes = _boxes(tree, lowered)
    is_marked = _mark_for_second_reading(boxes)
    _mark_blocks(tree, lowered, by_tag, boxes)
    text = tree.root.text() if tree.root else ""
    seen = BREAK.join(dict.fromkeys(as_seen.lines_as_seen(text.replace(_PRE_EDGE, BREAK), BREAK))) if is_marked else ""
    parts = _unwrapped(as_seen.unmarked(text) if is_marked else text).split(_PRE_EDGE)
    parts[1::2] = [part.replace("\n", BREAK) for part in parts[1::2]]
    whole = tidy(lines(BREAK.join([title, *parts, above])))
    return Text(tidy(title), whole, tuple(map(tidy, headings)), tidy(lines(_unwrapped(seen))))


def with_other_reading(text: str, other: str) -> str:
    """A match in `other` counts only if `text` has none."""
    return f"{text}\n{PASSING}{other}" if other else text


def _elements(tree: LexborHTMLParser) -> Elements:
    """One walk costs less than a search for each tag."""
    by_tag: Elements = defaultdict(list)
    for node in tree.root.traverse() if tree.root else ():
        by_tag[node.tag].append(node)
    return by_tag


def _unwrapped(text: str) -> str:
    """In a script that has no spaces, a line may end in the middle of a word."""
    if not text.isascii():
        encoded = text.encode(errors="replace")  # far quicker to search for a byte than the text for a range
        text = _WRAPPED.sub("", text) if any(first in encoded for first in _LEADS_UNSPACED) else text
    return text.replace(_LINE_END, BREAK)


def _show_generated(tree: LexborHTMLParser) -> None:
    for node in tree.css(f"[{GENERATED}before], [{GENERATED}after]"):
        before, after = (node.attributes.get(GENERATED + side) or "" for side in ("before", "after"))
        if node.first_child and node.last_child:
            node.first_child.insert_before(before)
            node.last_child.insert_after(after)
        else:
            node.insert_child(before + after)


def _show_values(by_tag: Elements) -> None:
    """What a button, a field or a list of choices shows is text, though the markup has it in an attribute."""
    for node in by_tag["input"]:
        attributes = node.attributes
        if (value := attributes.get("value")) and (attributes.get("type") or "").lower() not in VALUE_NOT_SHOWN:
            node.insert_before(BREAK + value)
    for node in by_tag["option"] + by_tag["optgroup"]:
        if (label := node.attributes.get("label")) and label != node.text().strip():
            node.insert_before(BREAK + label)


def _boxes(tree: LexborHTMLParser, lowered: str) -> Elements:
    """The elements by their box, where a style gives them one."""
    boxes: Elements = defaultdict(list)
    attributes = [
        f"[{name}]" for name, sign in ((BOX, BOX), ("style", "style="), ("hidden", " hidden")) if sign in lowered
    ]
    for node in tree.css(f"body :is({','.join(attributes)})") if attributes else ():
        said = node.attributes
        box = said.get(BOX, box_of_style(said.get("style") or ""))
        for each in (box or ("hidden" if "hidden" in said else "")).split():
            boxes[each].append(node)
    return boxes


def _mark_for_second_reading(boxes: Elements) -> bool:
    """False if the page needs none."""
    for node in boxes["hidden"]:
        node.insert_before(as_seen.HIDDEN)
        node.insert_after(as_seen.HIDDEN_END)
    apart = [node for node in boxes["apart"] if node.tag not in BLOCKS]
    for node in apart:
        node.insert_before(as_seen.ROOM)
        node.insert_after(as_seen.ROOM)
    return bool(boxes["hidden"] or apart or boxes["inline"])


def _mark_blocks(tree: LexborHTMLParser, lowered: str, by_tag: Elements, boxes: Elements) -> None:
    for node in by_tag["sup"]:
        if node.css_first("a") or node.text() in ("TM", "SM"):  # a footnote or a mark is no part of its word
            node.insert_before(" ")
    for node in by_tag["br"]:
        node.insert_before(_LINE_END)
    in_line = {node.mem_id for node in boxes["inline"] if node.tag in ("div", "p")}
    for edge, nodes in _blocks(tree, lowered, by_tag, boxes):
        for node in nodes:
            its_edge = edge + as_seen.JOINT if in_line and node.mem_id in in_line else edge
            node.insert_before(its_edge)
            node.insert_after(its_edge)


def _blocks(
    tree: LexborHTMLParser, lowered: str, by_tag: Elements, boxes: Elements
) -> Iterator[tuple[str, list[LexborNode]]]:
    """Each kind with the mark of its edges."""
    for tag, nodes in by_tag.items():
        if tag in BLOCKS and tag not in ("div", "br"):
            yield _PRE_EDGE if tag in _PREFORMATTED else BREAK, nodes
    items = [child for node in boxes["items"] for child in node.iter() if child.is_element_node]
    others = by_tag["div"] + [node for node in boxes["block"] + boxes["items"] + items if node.tag not in BLOCKS]
    if by_tag["tspan"]:
        others += tree.css("tspan[x]:is([y], [dy])")
    is_spelled = _LETTER_BY_LETTER.search(lowered)  # as animated headings are
    yield BREAK, [node for node in others if not _is_letter(node)] if is_spelled else others


def _is_letter(node: LexborNode) -> bool:
    text = node.text(deep=False)
    return len(text) == 1 and text.isalpha() and next(node.iter(), None) is None
