"""Pages like those on which scrolling or a phone's width has brought nothing are spared it, and lose no word."""

# ruff: noqa: E501

from collections import Counter

import longinus
from tests.web_server import Answer, html

TALL = '<div style="height:3000px"></div>'
SITE_SCRIPT = """
const number = +location.pathname.slice(1), once = new Set();
const tell = (what) => once.size < once.add(what).size && fetch(`/saw/${what}/${number}`);
const add = (to, word) => once.size < once.add(`+${word}`).size && to.append(` ${word}${number}x `);
const has = (what) => document.body.dataset.has === what;
addEventListener("scroll", () => {
  const isInTheMiddle = scrollY > 1000 && scrollY < 2000;
  if (isInTheMiddle) tell("middle");
  if (isInTheMiddle && has("middle")) add(document.body, "middle");
  if (scrollY > 5000 && has("end")) add(document.body, "end");
});
addEventListener("resize", () => {
  if (innerWidth < 500) tell("phone");
  if (innerWidth < 500 && (has("narrow") || document.querySelector("aside"))) add(document.body, "narrow");
});
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting && target.href) tell("link");
    else if (isIntersecting && has("lazy")) add(target, "lazy");
  }
});
for (const each of document.querySelectorAll("section, a")) observer.observe(each);
"""


def hunted(serve, pages, has, more=None, **options):
    """All pages have the same markup, but for `more`. `has` says by a page's number what its data make it show."""
    routes = {"/site.js": Answer(SITE_SCRIPT, "text/javascript")}
    for number in range(pages):
        body = f'<a href="/{(number + 1) % pages}">On</a><p>Page {number}. {"Some words. " * 20}{TALL}<section>Soon</section>{TALL}'
        script = f"<script>document.body.dataset.has = '{has.get(number, '')}'</script><script src=/site.js></script>"
        routes[f"/{number}"] = Answer(html(body + (more or {}).get(number, "") + script, f"Title {number}"))
        routes |= {f"/saw/{what}/{number}": "ok" for what in ("middle", "phone", "link")}
    site = serve(routes)
    words = [f"{kind}{number}x" for kind in ("middle", "end", "narrow", "lazy") for number in range(pages)]
    run = longinus.hunt(words, site / "0", depth=pages, threads=1, sitemaps=False, **options)
    found = Counter(hit.keyword for hit in run for _ in range(hit.count))
    assert run.summary.complete and run.summary.pages["read"] == pages
    return found, {tuple(each.path.split("/")[2:]) for each in site.requests if each.path.startswith("/saw/")}


def test_only_pages_with_something_new_are_scrolled_and_narrowed_in_full(serve):
    found, saw = hunted(serve, 10, {6: "end", 8: "lazy"}, {7: "<aside>Beside</aside>"})
    assert found == Counter(["end6x", "narrow7x", "lazy8x"])
    assert {("middle", "0"), ("phone", "0"), ("link", "0"), ("middle", "7")} <= saw
    assert not {(what, number) for what in ("middle", "phone", "link") for number in "59"} & saw


def test_a_check_that_fails_has_the_spared_pages_read_again(serve, monkeypatch):
    monkeypatch.setattr("longinus.browser.sparing._CHECK_EVERY", 4)
    found, _ = hunted(serve, 10, {4: "middle", 5: "narrow"} | dict.fromkeys(range(6, 10), "middle"))
    assert found == Counter(["middle4x", "narrow5x", "middle6x", "middle7x", "middle8x", "middle9x"])


def test_no_page_is_spared_where_more_than_its_text_is_wanted(serve):
    _, saw = hunted(serve, 6, {}, keep_html=True)
    assert {(what, str(number)) for what in ("middle", "phone") for number in range(6)} <= saw
