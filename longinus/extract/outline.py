"""What a page shows between its menus and its footer."""

from __future__ import annotations

import re

from longinus.evidence import Outline
from longinus.extract.html import lower, parse
from longinus.extract.text import lines, text_of
from longinus.extract.walls import is_not_found
from longinus.model import PASSING, Content
from longinus.rules.measures import BESIDE_A_HEADING, LITTLE, LONGEST_WALL, size
from longinus.rules.words import literals

_FURNITURE = """nav, header:not(main *, article *), footer, aside, dialog, [role=dialog], [role=alertdialog],
[role=navigation], [role=banner], [role=contentinfo], [role=search],
:is(div, p, ul):is([id*=footer i], [class*=footer i], [id*=cookie i], [class*=cookie i]):not(:has(main, h1, article))"""
_MEDIA = "img, picture, video, audio, iframe, frame, embed, object, svg[role=img], [style*='url(']"
_SPINNER = """[role=progressbar], [aria-busy=true], [class*=spinner i], [class*=skeleton i], [class*=loader i],
[class~=loading i], [id*=loader i], [id=loading i], img[src*=load i], img[src*=spinner i]"""
_MOUNT = "main, [role=main], #root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, app-root"
HIDDEN = "body :is([hidden], [style*='display:none' i], [style*='display: none' i])"
_FOR_TYPING = "textarea, input:is([type=email i], [type=password i], [name*=mail i])"
_MAY_STAND_IN = re.compile(r"<canvas|progressbar|aria-busy|pinner|keleton|oad(?:er|ing)")
_TRAILS_OFF = re.compile(r".{0,40}(?:…|\.\.\.)|[\W\d]*%|\W*")


def may_be_unfinished(html: str, content: Content, had_faults: bool) -> bool:
    """Whether a rendered page is worth an outline, as one that may show only its frame, a loading sign or a canvas."""
    text = content.text.partition(PASSING)[0]
    if len(text) > LONGEST_WALL:
        return False
    return had_faults or bool(_MAY_STAND_IN.search(html)) or any(map(_is_loading_sign, text.split("\n")))


def outline_of(html: str, content: Content) -> Outline:
    """`html` is the page's own document, and `content` all that it showed."""
    lowered = lower(html)
    tree = parse(html, lowered)
    text_of(tree, lowered)

    def lines_in(selector: str) -> list[str]:
        return [line for node in tree.css(selector) for line in lines(node.text()).split("\n") if line]

    def remove(selector: str) -> bool:
        found = list({node.mem_id: node for node in tree.css(selector) if node.tag not in ("html", "body")}.values())
        for node in reversed(found):
            node.decompose(recursive=False)
        return bool(found)

    everything, headings = set(lines_in("body")), frozenset(lines_in("h1, h2, h3"))
    dialogs = lines_in("dialog, [role=dialog], [role=alertdialog]")
    hidden = frozenset(lines_in(HIDDEN))
    remove(_FURNITURE)
    inner = set(lines_in("body"))
    empty = any(not lines(node.text()) and not node.css_first(_MEDIA) for node in tree.css(_MOUNT))
    has_form, has_canvas = bool(tree.css_first(_FOR_TYPING)), bool(tree.css_first("canvas"))
    has_spinner = remove(_SPINNER)
    shows_media, linked = bool(tree.css_first(_MEDIA)), set(lines_in("body"))
    remove("a[href]")
    labels = frozenset(linked - set(lines_in("body")))
    shown = content.text.partition(PASSING)[0].split("\n")[bool(content.title) :]
    own = tuple(line for line in shown if line and (line in inner or line not in everything))
    signs = frozenset(line for line in own if _is_loading_sign(line) and line not in labels)
    is_little = size(own) < BESIDE_A_HEADING
    sentences = [each for line in own for each in re.split(r"(?<=[.!。])\s*", line)] if is_little else []
    # A heading that comes after a paragraph or more is only a part of its article.
    later = {line for at, line in enumerate(own) if line in headings and size(own[:at], labels) >= LITTLE}
    return Outline(
        own,
        tuple(dialogs),
        hidden,
        headings,
        labels,
        signs,
        says_not_found=any(map(is_not_found, [content.title, *(headings - later), *sentences])),
        shows_media=shows_media,
        has_canvas=has_canvas,
        is_loading=has_spinner or any(re.search(r"\w", line) for line in signs),
        has_empty_mount=empty,
        has_form=has_form,
    )


def _is_loading_sign(line: str) -> bool:
    starts = len(line) < 60 and line.lower().startswith(literals("notices", "loading"))
    return starts or bool(_TRAILS_OFF.fullmatch(line))
