"""Sites with a history router, in which a page that is reached by a link may differ from one that is loaded afresh."""

from __future__ import annotations

import json
import random

from benchmarks.differential.page import PATIENCE_MS, Page, spelled

SITE_PAGES = 20
STYLES = (
    "swap",  # fetches the next page's HTML and takes its <main>, whose scripts then do not run
    "swap-and-run",  # the same, and it runs those scripts
    "shell",  # every page is an empty shell, which is drawn from JSON
    "hydrated",  # the first page comes as HTML, and the next are drawn from JSON
)
QUIRKS = (
    "none",
    "own",  # some pages have a script or a frame of their own
    "leak",  # a page's words stay on, or turn up, after the reader has gone to another
    "footer",  # some pages have text outside the part that the router changes
    "greeting",  # the site's script shows a word of each page's own, but only as it starts
)


def routed_pages(seed: int, numbers: range) -> list[Page]:
    """Styles and quirks go round at different rates, so twenty sites have every pair."""
    pages = []
    for index, start in enumerate(range(0, len(numbers), SITE_PAGES), seed):
        site = numbers[start : start + SITE_PAGES]
        style, quirk = STYLES[index % len(STYLES)], QUIRKS[index % len(QUIRKS)]
        pages += [_page(random.Random(f"{seed}/{number}"), number, site, style, quirk) for number in site]
    return pages


def _page(rng: random.Random, number: int, site: range, style: str, quirk: str) -> Page:
    page = Page(number, "routed", f"{style}, {quirk}, from {site[0]}", is_seed=number == site[0])
    greeting = page.plant() if quirk == "greeting" else None
    main, footer = f"<h1>Page {number}</h1><p id='lead'>About {page.plant()}</p>", ""
    if rng.random() < 0.4:
        main += _effect(page, "fill", rng.choice((0, 200, 3000, 8000)))
    if quirk == "leak" and rng.random() < 0.6:
        main += _effect(page, "toast", rng.choice((0, 2000, PATIENCE_MS + 4000)))
    if quirk == "footer" and rng.random() < 0.3:
        footer = f"<footer>Also {page.plant()}</footer>"
    if quirk == "own" and rng.random() < 0.4:
        if style != "shell" and rng.random() < 0.5:
            main += _own_part(page, rng)
        else:
            footer = _own_part(page, rng)
    if greeting:
        page.documents[f"/{number}/greeting.json"] = json.dumps(greeting)
    menu = "".join(f'<a href="/{each}/p">Page {each}</a> ' for each in site)
    page.documents[f"/{number}/p.json"] = json.dumps({"title": f"Page {number}", "html": main})
    title, source = ("Site", "") if style == "shell" else (f"Page {number}", main)
    page.documents[page.path] = (
        f'<!doctype html><html data-style="{style}" data-quirk="{quirk}"><title>{title}</title>'
        f'<script defer src="/router.js"></script><nav>{menu}</nav><main>{source}</main>{footer}'
    )
    return page


def _effect(page: Page, name: str, ms: int) -> str:
    """The router's script fetches the word when it has drawn the page, and shows it that much later."""
    source = f"/{page.number}/{name}.json"
    page.documents[source] = json.dumps(page.plant())
    return f'<p data-effect="{name}" data-source="{source}" data-ms="{ms}"></p>'


def _own_part(page: Page, rng: random.Random) -> str:
    word, form = page.plant(), rng.choice(("inline", "file", "frame"))
    code = f"document.getElementById('own').append({spelled(word)})"
    if form == "inline":
        return f'<p id="own"></p><script>{code}</script>'
    if form == "file":
        page.documents[f"/{page.number}/own.js"] = code
        return f'<p id="own"></p><script src="/{page.number}/own.js"></script>'
    page.documents[f"/{page.number}/frame"] = f'<!doctype html><p id="own"></p><script>{code}</script>'
    return f'<iframe src="/{page.number}/frame"></iframe>'
