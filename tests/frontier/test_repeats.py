"""Endless families must end with every word found, and their look-alikes must be read whole."""

import itertools
import random
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from longinus import hunt
from longinus.rules.repeats import MOST_STEPS
from tests.command import hunt as command
from tests.command import longinus, path_of
from tests.web_server import Answer, html, links

NAMES = ["".join(each) for each in itertools.product("bdfgklmnpr", "aeiou", "stvwz", "aeiou")]
COLOURS = {"colour": ("red", "blue", "green", "black"), "size": ("small", "large", "huge")}
FILTERS = COLOURS | {"cloth": ("wool", "silk", "linen"), "maker": ("ash", "elm", "oak"), "cut": ("slim", "wide")}


def site_of(serve, page):
    """`page(path, query)` gives the main part of each page, or None."""

    def answer(request):
        parts = urlsplit(request.path)
        main = page(parts.path, dict(parse_qsl(parts.query))) if "." not in parts.path else None
        if main is None:
            return Answer(status=404)
        return Answer(html(f'<nav><a href="/">Home</a></nav><main>{main}</main><footer>Open all week</footer>'))

    return serve(answer)


def hunted(site, **options):
    with hunt("zebra", site.url, **options) as hits:
        found = sorted(path_of(hit.url) for hit in hits)
    assert hits.summary.complete
    return found, hits.summary


def choices(query, options):
    pairs = ((name, value) for name, values in options.items() for value in values)
    return " ".join(f'<a href="?{urlencode(sorted((query | {k: str(v)}).items()))}">{v}</a>' for k, v in pairs)


def shop(path, query):
    if path == "/item":
        return f"<h1>{NAMES[int(query['id'])]}</h1>" + "zebra" * (query["id"] == "59")
    items = [n for n in range(60) if all(random.Random(f"{n}{k}").choice(FILTERS[k]) == v for k, v in query.items())]
    listed = "".join(f'<p><a href="/item?id={n}">{NAMES[n]}</a></p>' for n in items[-10:] if query or n < 59)
    heading = f"<h1>{' '.join(query.values())} coats</h1><p>{len(items)} results, in {random.random():.4f} s</p>"
    return heading + choices(query, FILTERS) + listed


def test_filters_end_and_the_verdict_names_them(serve, state):
    site = site_of(serve, shop)
    result = command("zebra", site.url)
    assert (result.hits, result.summary["complete"]) == (["/item?id=59"], True) and len(site.requests) < 300
    [entry] = result.summary["left_out"]
    assert (entry["reason"], entry["flag"], entry["count"]) == (
        "repeat",
        "--repeats",
        result.summary["pages"]["excluded"],
    )
    assert f"Complete. Left out: {entry['count']} addresses that only repeat others (--repeats)." in result.err


def test_repeats_reads_them_all_also_on_resuming(serve):
    site = site_of(serve, lambda _, query: choices(query, FILTERS))
    assert command("zebra", site.url, "--state", "s").summary["pages"]["read"] < 200
    resumed = longinus("resume", "s", "--repeats", "--format", "jsonl")
    assert (resumed.summary["pages"]["read"], resumed.summary["left_out"]) == (5 * 4 * 4 * 4 * 3, [])


@pytest.mark.long
def test_what_is_known_of_a_family_survives_stops(serve, state):
    site = site_of(serve, shop)
    results = [command("zebra", site.url, "--state", state, "--max-pages", 20)]
    while results[-1].summary["pages"]["queued"]:
        assert not results[-1].summary["complete"] and len(results) < 12
        results.append(longinus("resume", state, "--max-pages", 40, "--format", "jsonl"))
    assert ([hit for each in results for hit in each.hits], results[-1].summary["complete"]) == (["/item?id=59"], True)


def test_filters_in_the_path(serve):
    def page(path, _):
        chosen = set(path.split("/")[2:]) - {""}
        more = (f"/shop/{'/'.join(sorted(chosen | {value}))}/" for values in FILTERS.values() for value in values)
        return f"<h1>{', '.join(sorted(chosen))}</h1>" + "zebra" * (chosen == {"silk"}) + links(*more)

    site = site_of(serve, page)
    assert hunted(site)[0] == ["/shop/silk/"] and len(site.requests) < 300


def test_thin_pages_under_thin_pages_are_no_filters(serve):
    def page(path, _):
        depth = path.count("/")
        if depth == 1:
            return links(*(f"/staff/{name}/" for name in NAMES[:150]))
        return links("cv/") if depth == 3 else "zebra" * (NAMES[140] in path)

    assert hunted(site_of(serve, page))[0] == [f"/staff/{NAMES[140]}/cv/"]


@pytest.mark.parametrize("paging", ["page", "blatt"])
def test_every_page_of_a_list_whose_orders_really_differ(serve, paging):
    def page(_, query):
        number = int(query.get(paging, 1))
        items = random.Random(query.get("order")).sample(range(150), 150)[5 * number - 5 : 5 * number]
        options = {"order": "abcd", "layout": ("grid", "rows"), paging: {max(number - 1, 1), min(number + 1, 30)}}
        return "".join(f"<p>zebra-{NAMES[n]}</p>" for n in items) + choices(query, options)

    site = site_of(serve, page)
    assert len({hit.keyword for hit in hunt([f"zebra-{name}" for name in NAMES[:150]], site.url)}) == 150
    assert len(site.requests) < 400  # of 450


ORDERS = {"sort": ("name", "price", "date", "rating", "stock", "sales"), "dir": ("up", "down"), "view": ("a", "b", "c")}
ONE_PARAMETER = {"sort": NAMES[400:436]}


def in_36_orders(orders, controls, pager):
    """A list of 30 pages. One view of it shows an item of its own, on its last page."""
    mixes = [dict(zip(orders, each, strict=True)) for each in itertools.product(*orders.values())]

    def page(path, query):
        number, chosen = int(query.get("page") or path.partition("/page/")[2] or 1), mixes[0] | query
        items = random.Random(chosen["sort"] + chosen.get("dir", "")).sample(NAMES[:300], 300)
        listed = "".join(f"<p>item-{name}</p>" for name in items[10 * number - 10 : 10 * number])
        near = {max(number - 1, 1), min(number + 1, 30)}
        pagers = {
            "next": choices(query, {"page": near}),
            "numbers": choices(query, {"page": range(1, 31)}),
            "path": links(*(f"/page/{each}?{urlencode(sorted(query.items()))}" for each in near)),
        }
        others = {
            "keep the page": choices(query, orders),
            "go to the first page": choices({name: query[name] for name in query if name != "page"}, orders),
            "spell out every parameter": choices(chosen | {"page": "1"}, orders),
            "name every mix": links(*(f"?{urlencode(sorted(each.items()))}" for each in mixes)),
        }
        extra = "<p>zebra</p>" * (chosen.get("view", "" if "view" in orders else "c") == "c" and number == 30)
        return f"<h1>Page {number} by {chosen['sort']}</h1>{listed}{extra}{others[controls]}{pagers[pager]}"

    return page


@pytest.mark.parametrize(
    ("orders", "controls", "pager"),
    [
        (ORDERS, "keep the page", "numbers"),
        (ONE_PARAMETER, "go to the first page", "next"),
        pytest.param(ORDERS, "go to the first page", "path", marks=pytest.mark.long),
        pytest.param(ORDERS, "spell out every parameter", "next", marks=pytest.mark.long),
        pytest.param(ORDERS, "name every mix", "numbers", marks=pytest.mark.long),
        pytest.param(ONE_PARAMETER, "keep the page", "path", marks=pytest.mark.long),
    ],
)
def test_a_list_of_30_pages_in_36_orders(serve, orders, controls, pager):
    site, words = site_of(serve, in_36_orders(orders, controls, pager)), ["zebra", *(f"item-{n}" for n in NAMES[:300])]
    found = {hit.keyword for hit in hunt(words, site.url)}
    assert found == set(words) and len(site.requests) < 400


def test_the_later_pages_of_each_category(serve):
    def page(_, query):
        number, kind = int(query.get("page", 1)), int(query.get("kind", 0))
        orders = choices(query, {"order": "abc", "page": [min(number + 1, 4)]})
        return (
            f"<p>{NAMES[4 * kind + number]}</p>" + "zebra" * (number == 4) + orders + choices({}, {"kind": range(40)})
        )

    found, _ = hunted(site_of(serve, page))
    assert {dict(parse_qsl(urlsplit(path).query)).get("kind", "0") for path in found} == set(map(str, range(40)))


def test_two_parameters_that_choose_a_page_together(serve):
    def page(_, query):
        cell = f"<p>zebra {int(query['row']) * 1000 + int(query['seat']) + 500}</p>" if len(query) == 2 else ""
        return cell + choices(query, {"row": range(1, 16), "seat": range(1, 16)})

    assert len(hunted(site_of(serve, page))[0]) == 225


START = date(2026, 6, 1)


def month(steps):
    year, index = divmod(START.year * 12 + START.month - 1 + steps, 12)
    return date(year, index + 1, 1)


def day(steps):
    return START + timedelta(steps)


@pytest.mark.parametrize(
    ("when", "form"),
    [
        (month, "/events?month=%Y-%m"),
        (month, "/events?year=%Y&month=%m"),
        (month, "/events/%Y/%m/"),
        (month, "/events/%Y/%b/"),
        (month, "/events?m=%Y%m"),
        (day, "/events?date=%d.%m.%Y"),
        (day, "/events?date=%m/%d/%Y"),
        (day, "/events/%Y-%m-%d/"),
    ],
)
@pytest.mark.long
def test_a_calendar_is_followed_so_far_each_way(serve, when, form):
    steps_of = {when(steps).strftime(form): steps for steps in range(-600, 600)}
    events = {MOST_STEPS - 5: "zebra fair", 2 * MOST_STEPS - 10: "zebra race", 5 - MOST_STEPS: "zebra ball"}

    def answer(request):
        if (steps := steps_of.get(request.path)) is None:
            return links(START.strftime(form)) if request.path == "/" else Answer(status=404)
        near = (when(steps + way) for way in (-1, 1))
        around = "".join(f'<a href="{each:{form}}">{each:%a %d %B}</a> ' for each in near)
        return f"<h1>{when(steps):%A, %d %B %Y}</h1><p>{events.get(steps, 'Nothing on')}</p>{around}"

    site = serve(answer)
    found, summary = hunted(site)
    assert found == sorted(when(steps).strftime(form) for steps in events)
    assert summary.reasons == {"repeat": 2} and len(site.requests) < 5 * MOST_STEPS + 20


@pytest.mark.long
def test_a_calendar_of_months_days_and_years(serve):
    def page(path, query):
        if path == "/day":
            today = date.fromisoformat(query["on"])
            near = (f"/day?on={today + timedelta(way)}" for way in (-1, 1))
            return (
                f"<h1>{today:%d %B %Y}</h1>"
                + "zebra" * (today == date(2029, 2, 14))
                + links(*near, f"/?in={today:%Y-%m}")
            )
        year, number = map(int, query.get("in", "2026-06").split("-"))
        steps = (year - START.year) * 12 + number - START.month
        days = links(*(f"/day?on={month(steps).replace(day=each)}" for each in range(1, 29)))
        around = links(*(f"/?in={month(steps + way):%Y-%m}" for way in (-12, -1, 1, 12)))
        return f"<h1>{month(steps):%B %Y}</h1>" + "<p>A fair</p>" * (steps == 32) + days + around

    site = site_of(serve, page)
    assert hunted(site)[0] == ["/day?on=2029-02-14"] and len(site.requests) < 1200


@pytest.mark.parametrize("form", ["/?page={}", "/page/{}/"])
def test_a_counter_ends_unless_its_numbers_are_news(serve, form):
    def counter(line):
        def answer(request):
            number = int("".join(filter(str.isdigit, request.path)) or 0)
            window = "".join(f'<a href="{form.format(number + n)}">{number + n}</a> ' for n in (1, 2))
            return f"<h1>Page {number}</h1><p>{line(number)}</p>{window * (number < 300)}" + "zebra" * (number == 300)

        return serve(answer)

    assert hunted(counter(lambda _: "No more"))[0] == []
    assert hunted(counter(lambda number: f"Serial {number * 7919 + 100_000}"))[0] == [form.format(300)]


def test_a_member_that_another_page_links_to_is_read_however_thin(serve):
    def page(path, query):
        if path == "/":
            return links("list?team=1")
        if path == "/list":
            return links(*(f"person?id={n}" for n in range(300)))
        return "zebra" * (query["id"] == "290") + links(f"person?id={(int(query['id']) * 7) % 300}")

    found, summary = hunted(site_of(serve, page))
    assert (found, summary.left_out) == (["/person?id=290"], [])


def test_a_tab_of_each_product_is_read_however_empty_the_others_are(serve):
    def page(path, query):
        if path == "/":
            return links(*(f"/product/{number}" for number in range(100)))
        return "zebra" * (path == "/product/77") if query else NAMES[int(path[9:])] + links("?tab=reviews")

    assert hunted(site_of(serve, page))[0] == ["/product/77?tab=reviews"]


def test_a_site_that_is_all_one_script(serve):
    def page(_, query):
        if query.get("show") == "office":
            return "zebra" * (query["id"] == "140")
        return links("?show=people", "?show=offices") + "".join(
            links(*(f"?show={one}&id={n}" for n in range(150)))
            for many, one in (("people", "person"), ("offices", "office"))
            if query.get("show") == many
        )

    assert hunted(site_of(serve, page))[0] == ["/?show=office&id=140"]


@pytest.mark.parametrize("flags", [(), ("--repeats",)])
@pytest.mark.long
def test_a_family_that_never_runs_dry_gets_one_warning(serve, flags):
    visitors = itertools.count(10**6)
    wide = {name: range(9) for name in "abcdef"}
    site = site_of(
        serve, lambda path, query: f"<p>Visitor {next(visitors)}</p>" + choices(query, wide) * (path == "/shop")
    )
    warnings = [
        line
        for line in command("zebra", site / "shop", "--max-pages", 300, *flags).err.splitlines()
        if "queue is" in line
    ]
    assert len(warnings) == 1 and warnings[0].endswith(r"--exclude '/shop\?'")
    assert command("zebra", site / "shop", "--exclude", r"/shop\?").summary["complete"]


def test_a_long_list_gets_no_warning(serve):
    site = site_of(serve, lambda _, query: query.get("id", "") or links(*(f"/p?id={n}" for n in range(900))))
    assert "queue is" not in command("zebra", site.url, "--max-pages", 200).err
