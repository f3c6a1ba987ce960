"""A site with a router is read in one document, and gives just what loads would give."""

import base64
import json
from collections import Counter
from types import SimpleNamespace

import pytest

import longinus
from longinus.cli import main
from tests.web_server import Answer, html

PAGES = 12
ROUTER = """
const main = document.querySelector("main");
const add = (text, to = main) => to.insertAdjacentHTML("beforeend", `<p>${text}`);
const number = () => +location.pathname.slice(1);
let routes = 0, drawn = () => {}, started = () => {}, leaving = () => {};
async function fill() {
  if (main.querySelector("#note")) add(await (await fetch(`/note${number()}`)).json());
  drawn();
}
document.addEventListener("click", async (event) => {
  if (!event.target.href) return;
  event.preventDefault();
  routes++;
  leaving();
  history.pushState(null, "", event.target.href);
  const next = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  document.title = next.title;
  main.innerHTML = next.querySelector("main").innerHTML;
  fill();
});
@MORE@
fetch("/started", { cache: "no-store" }).then(fill).then(() => started());
"""


def coded(word):
    return f"atob('{base64.b64encode(word.encode()).decode()}')"


def routed_site(serve, script="", inside=None, footer=None, router=ROUTER):
    """Page N has wordNx in its source, and fetches noteNx. `inside` and `footer` add markup, by the page's number."""
    menu = "".join(f'<a href="/{number}">Part {number}</a> ' for number in range(PAGES))
    pages = {"/app.js": Answer(router.replace("@MORE@", script), "text/javascript"), "/started": "ok"}
    for number in range(PAGES):
        own = f"<p id=note>This page is about word{number}x.</p>{(inside or {}).get(number, '')}"
        body = f"<nav>{menu}</nav><main>{own}</main>{(footer or {}).get(number, '')}<script src=/app.js></script>"
        pages[f"/{number}"] = Answer(html(body, f"Title {number}"))
        pages[f"/note{number}"] = Answer(json.dumps(f"It says note{number}x."), "application/json")
    return serve(pages)


WORDS = [f"{kind}{number}x" for kind in ("word", "note") for number in range(PAGES)]
USUAL = Counter((word, int(word[4:-1])) for word in WORDS)


def found(hits):
    counts = Counter()
    for hit in hits:
        counts[hit.keyword, int(hit.url.rpartition("/")[2])] += hit.count
    return counts


def hunt(site, **options):
    options = {"threads": 1, "order": "breadth", "sitemaps": False} | options
    return longinus.hunt([*WORDS, "zebra"], site / "0", **options)


def loads(site):
    return sum(each.path == "/started" for each in site.requests)


def test_most_pages_need_no_load_and_each_is_fetched_once(serve):
    site = routed_site(serve)
    run = hunt(site)
    assert found(run) == USUAL
    assert run.summary.complete
    assert loads(site) <= 4
    assert {sum(each.path == f"/{number}" for each in site.requests) for number in range(PAGES)} == {1}


def test_without_presses_each_page_is_loaded(serve):
    site = routed_site(serve)
    assert len(list(hunt(site, press=False, max_pages=4))) == 8
    assert loads(site) == 4


def test_a_site_with_no_router_is_loaded_once_for_each_page(serve):
    site = routed_site(serve, router=ROUTER.replace('"click"', '"never"'))
    assert found(hunt(site)) == USUAL
    assert loads(site) == PAGES


def test_what_only_a_load_would_show_is_found(serve):
    add = f"add({coded('zebra')})"
    site = routed_site(
        serve,
        inside={3: f"<script defer>addEventListener('load', () => {add})</script>", 9: "<iframe src=/frame></iframe>"},
        footer={6: "<footer>A zebra</footer>"},
    )
    site.pages["/frame"] = "zebra"
    assert found(hunt(site)) == USUAL + Counter(("zebra", number) for number in (3, 6, 9))


def test_a_keyword_in_a_script_that_every_page_has_is_found(serve):
    scripts = dict.fromkeys(range(PAGES), "") | {4: "zebra"}
    code = "<script>addEventListener('load', () => add('{}'))</script>"
    site = routed_site(serve, footer={number: code.format(word) for number, word in scripts.items()})
    assert found(hunt(site)) == USUAL + Counter([("zebra", 4)])


def test_no_text_of_an_earlier_page_counts_for_a_later_one(serve):
    script = f"""drawn = () => {{
      if (number() == 3) add({coded("A zebra stays")}, document.body);
      if (number() == 8) setTimeout(() => add({coded("A late zebra")}, document.body), 15000);
    }}"""
    assert found(hunt(routed_site(serve, script))) == USUAL + Counter([("zebra", 3)])


def test_a_routed_page_is_pressed_and_waited_for(serve):
    script = f"""drawn = () => number() == 4 && setTimeout(() => add({coded("zebra")}), 3000)"""
    button = f"""<button onclick="add({coded("zebra")})">Show details</button>"""
    site = routed_site(serve, script, inside={3: button, 5: button})
    assert found(hunt(site)) == USUAL + Counter(("zebra", number) for number in (3, 4, 5))
    assert loads(site) < PAGES / 2


def test_a_link_that_acts_when_it_is_pressed_sends_nothing(serve):
    site = routed_site(serve, "leaving = () => fetch('/items/7', { method: 'POST', body: 'x' }).then((r) => r.text())")
    assert found(hunt(site, max_pages=4)) <= USUAL
    assert not [each for each in site.requests if each.path == "/items/7"]


def test_hints_to_fetch_ahead_cost_the_site_nothing_on_routed_pages(serve):
    hint = "Object.assign(document.createElement('link'), { rel: 'prefetch', href: `/ahead${number()}` })"
    site = routed_site(serve, f"drawn = () => routes && document.head.append({hint})")
    run = hunt(site, max_pages=4)
    assert len(list(run)) == 8
    assert not run.summary.problems
    assert loads(site) == 2
    assert not [each for each in site.requests if each.path.startswith("/ahead")]


def test_a_page_with_no_link_in_the_document_is_reached_by_way_of_another(serve):
    """Only the first page links to the others, and the router knows only links of its own."""
    router = ROUTER.replace("!event.target.href", "!event.target.matches('main a')")
    router = router.replace("let routes", "document.querySelector('nav').remove();\nlet routes")
    menu = "".join(f'<a href="/{number}">Part {number}</a> ' for number in range(PAGES))
    site = routed_site(serve, router=router, inside=dict.fromkeys(range(PAGES), "<a href=/0>Home</a>") | {0: menu})
    assert found(hunt(site)) == USUAL
    assert loads(site) < PAGES - 2


def test_a_failure_belongs_to_its_own_page(serve):
    site = routed_site(serve)
    site.pages["/note4"] = Answer(status=500)
    run = hunt(site, retries=0)
    assert found(run) == USUAL - Counter([("note4x", 4)])
    assert [page.url for page in run.summary.problems] == [site / "4"]


# From the third page on, the site's script shows a word as it starts, and so never on a routed page.
ONLY_AT_THE_START = f"started = () => number() > 1 && add({coded('zebra')})"
WITH_ZEBRAS = USUAL + Counter(("zebra", number) for number in range(2, PAGES))


@pytest.mark.parametrize("stops_after", [PAGES, 4])
def test_routed_pages_are_read_again_once_a_load_shows_more(serve, capsys, stops_after):
    site, keywords = routed_site(serve, ONLY_AT_THE_START), [f"-e{word}" for word in (*WORDS, "zebra")]
    order = ["--threads", "1", "--order", "breadth", "--max-pages", str(stops_after)]
    main(["hunt", *keywords, site / "0", *order, "--state", "save", "--format", "jsonl"])
    assert main(["resume", "save", "--max-pages", "100", "--format", "jsonl"]) != 2
    rows = [SimpleNamespace(**json.loads(line)) for line in capsys.readouterr().out.splitlines()]
    assert found(row for row in rows if row.type == "hit") == WITH_ZEBRAS
    assert sorted(row.url for row in rows if row.type == "page") == sorted(site / str(each) for each in range(PAGES))
    assert sum(each.path == "/3" for each in site.requests) == 2


def test_a_router_is_used_where_the_host_adds_a_slash_to_each_link(serve):
    site = routed_site(
        serve, router=ROUTER.replace("+location.pathname.slice(1)", "parseInt(location.pathname.slice(1))")
    )
    for number in range(PAGES):
        site.pages[f"/{number}/"] = site.pages[f"/{number}"]
        site.pages[f"/{number}"] = Answer(status=301, headers={"Location": f"/{number}/"})
    expected = {(word, site / f"{number}/") for word, number in USUAL}
    assert {(hit.keyword, hit.url) for hit in hunt(site)} == expected
    assert loads(site) <= 4


def test_a_page_that_only_listens_to_its_history_is_not_taken_for_a_router(serve):
    router = ROUTER.replace('document.addEventListener("click"', 'addEventListener("popstate"')
    for line in ("if (!event.target.href) return;", 'history.pushState(null, "", event.target.href);'):
        router = router.replace(line, "")
    site = routed_site(serve, "document.querySelector('nav').remove(); onclick = () => {};", router=router)
    assert found(hunt(site)) == USUAL
    assert loads(site) == PAGES
