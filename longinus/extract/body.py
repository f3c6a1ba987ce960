"""What a short page shows between its menus and its footer."""

from __future__ import annotations

from dataclasses import dataclass

from longinus.extract.html import lower, parse
from longinus.extract.text import lines, text_of
from longinus.model import PASSING, Content

_FURNITURE = """nav, header:not(main *, article *), footer, aside, dialog, [role=dialog], [role=alertdialog],
[role=navigation], [role=banner], [role=contentinfo], [role=search],
:is(div, p, ul):is([id*=footer i], [class*=footer i], [id*=cookie i], [class*=cookie i]):not(:has(main, h1, article))"""
_MEDIA = "img, picture, video, audio, iframe, frame, embed, object, svg[role=img], [style*='url(']"
_SPINNER = """[role=progressbar], [aria-busy=true], [class*=spinner i], [class*=skeleton i], [class*=loader i],
[class~=loading i], [id*=loader i], [id=loading i], img[src*=load i], img[src*=spinner i]"""
_MOUNT = "main, [role=main], #root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, app-root"
_HIDDEN = "body :is([hidden], [style*='display:none' i], [style*='display: none' i])"
_FOR_TYPING = "textarea, input:is([type=email i], [type=password i], [name*=mail i])"


@dataclass(frozen=True)
class Body:
    lines: list[str]  # outside the furniture, in frames too, and without the title
    dialogs: list[str]  # the lines of what lies over it
    hidden: frozenset[str]  # the lines that its markup hides
    headings: frozenset[str]
    labels: frozenset[str]  # the lines that are nothing but links
    shows_media: bool
    has_canvas: bool
    has_spinner: bool
    has_empty_mount: bool  # where an app would put its page
    has_form: bool  # that takes more than a search or a date


def body_of(html: str, content: Content) -> Body:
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
    hidden = frozenset(lines_in(_HIDDEN))
    remove(_FURNITURE)
    inner = set(lines_in("body"))
    empty = any(not lines(node.text()) and not node.css_first(_MEDIA) for node in tree.css(_MOUNT))
    has_form, has_canvas = bool(tree.css_first(_FOR_TYPING)), bool(tree.css_first("canvas"))
    has_spinner = remove(_SPINNER)
    shows_media, linked = bool(tree.css_first(_MEDIA)), set(lines_in("body"))
    remove("a[href]")
    labels = frozenset(linked - set(lines_in("body")))
    shown = content.text.partition(PASSING)[0].split("\n")[bool(content.title) :]
    own = [line for line in shown if line and (line in inner or line not in everything)]
    return Body(own, dialogs, hidden, headings, labels, shows_media, has_canvas, has_spinner, empty, has_form)
