"""The depth rule, against a plain model on random sites that answer in a random order."""

import random

import pytest

import longinus
from tests.command import hunt, path_of
from tests.web_server import Answer, html, links, moved

pytestmark = pytest.mark.usefixtures("state")

HOSTS = ("127.0.0.1", "127.0.0.2")


def random_web(seed):
    """For each page: its site, whether it has the word, and its links or else where it redirects."""
    rng = random.Random(seed)
    web = {}
    for page in range(60):
        redirects = 1 < page < 55 and rng.random() < 0.12
        targets = rng.randrange(page + 1, 60) if redirects else rng.sample(range(60), rng.randint(1, 4))
        web[page] = (page if page < 2 else int(rng.random() < 0.2), rng.random() < 0.3, targets)
    return web


def model(web, seeds, depth, bonus, strategy):
    read = set()
    for seed in seeds:
        best, work = {}, [(seed, depth)]
        while work:
            page, left = work.pop()
            site, has_word, targets = web[page]
            inside = strategy == "all" or site == web[seed][0]
            if left < 0 or best.get(page, -1) >= left or not (inside or strategy == "shallow"):
                continue
            best[page] = left
            if isinstance(targets, int):
                work.append((targets, left))
                continue
            read.add(page)
            if inside:
                left = min(left + bonus, depth + bonus) if has_word else left
                work += [(target, left - 1) for target in targets]
    return read


@pytest.mark.parametrize("seed", range(24))
def test_the_pages_are_the_models_at_any_thread_count(serve, seed, monkeypatch):
    if seed >= 12:  # as on a large site, where most links are known only to the database
        monkeypatch.setattr("longinus.frontier.routes._REMEMBERED", 8)
    rng, web = random.Random(seed), random_web(seed)
    depth, bonus, strategy = rng.randint(1, 4), rng.randint(0, 2), ("site", "shallow", "all")[seed % 3]
    seeds = [0, 1][: 1 + seed % 2]

    def answer(request):
        if not request.path[1:].isdigit():
            return Answer(status=404)
        _, has_word, targets = web[int(request.path[1:])]
        if isinstance(targets, int):
            return moved(url(targets))
        return Answer(html("zebra" * has_word + links(*map(url, targets))), after=rng.choice([0, 0, 0.005, 0.03]))

    sites = [serve(answer, host) for host in HOSTS]

    def url(page):
        return sites[web[page][0]] / str(page)

    expected = model(web, seeds, depth, bonus, strategy)
    for threads in (1, 12):
        options = {"depth": depth, "bonus": bonus, "strategy": strategy, "threads": threads, "per_host": 12}
        with longinus.hunt("zebra", map(url, seeds), **options) as hits:
            found = sorted(hit.url for hit in hits)
        assert found == sorted(url(page) for page in expected if web[page][1])
        assert (hits.summary.pages["read"], hits.summary.complete) == (len(expected), True)


def test_a_late_short_route_is_replayed_without_a_second_request(serve):
    site = serve(
        {
            "/": links("slow", "a"),
            "/slow": Answer(html(links("c")), after=0.5),
            "/a": links("b"),
            "/b": links("c"),
            "/c": links("d"),
            "/d": "zebra",
        }
    )
    assert hunt("zebra", site.url, "--depth", 3).hits == ["/d"]
    assert len(site.asked("/c")) == 1


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("folder", ["/docs/in"]),
        ("site", ["/docs/in", "/out", "/www"]),
        ("subdomains", ["/docs/in", "/out", "/sub", "/sub2", "/www"]),
        ("shallow", ["/docs/in", "/other", "/out", "/sub", "/www"]),
        ("all", ["/docs/in", "/other", "/other2", "/out", "/sub", "/sub2", "/www"]),
    ],
)
def test_strategies(serve, strategy, expected):
    site = serve({"/sub": "zebra" + links("sub2"), "/other": "zebra" + links("other2")})
    site.pages |= dict.fromkeys(["/docs/in", "/out", "/www", "/sub2", "/other2"], "zebra")
    at = lambda host, path: f"http://{host}.localhost:{site.port}/{path}"  # noqa: E731
    site.pages["/docs/"] = links("in", "/out", at("www.firm", "www"), at("shop.firm", "sub"), at("nofirm", "other"))
    assert hunt("zebra", at("firm", "docs/"), "--strategy", strategy).hits == expected


def test_under_shallow_a_dead_page_elsewhere_spoils_nothing(serve):
    other = serve({"/": Answer(status=500)}, "127.0.0.2")
    result = hunt("zebra", serve({"/": links(other.url + "?x")}).url, "--strategy", "shallow", "--retries", 0)
    assert (result.ends["/?x"], result.summary["complete"], result.status) == ("unread/http-error", True, 1)


def test_the_route_of_a_hit(serve):
    site = serve({"/": links("a"), "/a": links("old"), "/old": moved("/new", 301), "/new": "zebra"})
    result = hunt("zebra", site.url, "--depth", 2)
    (hit,) = result.lines("hit")
    assert (hit["url"], hit["hops"], hit["parent"], hit["seed"]) == (site / "new", 2, site / "a", site.url)
    assert (result.page("/old")["redirect_to"], result.page("/old")["http_status"]) == (site / "new", 301)


def test_filters_and_what_is_left_out(serve):
    site = serve(lambda _: "zebra" + links("/blog/a", "/blog/draft", "/shop", "http://127.0.0.2:9/"))
    result = hunt("zebra", site.url, "--include", "/blog/", "--exclude", "draft", "--no-robots", "--no-sitemaps")
    assert result.hits == ["/", "/blog/a"]
    assert result.summary["reasons"] == {"scope": 1, "filter": 2}
    assert {seen.path for seen in site.requests} == {"/", "/blog/a"}


def test_traps(serve):
    def answer(request):
        if request.path.startswith("/day"):
            return links(f"/day{int(request.path[4:]) + 1}")
        return links("/day1", "x/y/") if request.path == "/" else links("x/y/")

    result = hunt("zebra", serve(answer).url, "--max-hops", 8, "--no-robots")
    assert sorted(path for path, end in result.ends.items() if end == "unread/trap") == ["/day9", "/x/y" * 4 + "/"]
    assert result.status == 3


def test_too_many_variants_of_a_query(serve, monkeypatch):
    monkeypatch.setattr("longinus.frontier.routes.MOST_VARIANTS", 5)
    site = serve({"/": links(*(f"p?n={n}" for n in range(7)), "q?n=1"), "/p": "", "/q": ""})
    with longinus.hunt("zebra", site.url) as hits:
        list(hits)
    assert [(path_of(page.url), page.reason) for page in hits.summary.problems] == [
        ("/p?n=5", "trap"),
        ("/p?n=6", "trap"),
    ]


def test_best_order_takes_promising_links_first(serve):
    filler = links(*(f"p{n}" for n in range(30)))
    site = serve(lambda _: "nothing")
    site.pages = {f"/p{n}": "nothing" for n in range(30)} | {
        "/": f'{filler}<a href="by-text">Zebras</a><a href="all-about-zebras">x</a>',
        "/by-text": "zebra " * 9 + links("child"),
        "/all-about-zebras": "zebra",
        "/child": "zebra",
    }
    flags = ("zebra", site.url, "--threads", 1, "--max-pages", 4)
    assert hunt(*flags).hits == ["/", "/all-about-zebras", "/by-text", "/child"]
    assert hunt(*flags, "--order", "breadth").hits == ["/"]
