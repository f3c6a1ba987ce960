import secrets
from hashlib import md5
from urllib.parse import urlsplit

import pytest

from tests.command import hunt, longinus
from tests.web_server import Answer, links, moved

PAGES = ["home", "news", "shop", "team", "help", "jobs"]


def site_with_ids(serve, form, fresh=lambda _: secrets.token_hex(12)):
    """A page answers only if it is asked for with an id that the site gave out."""
    given = set()

    def answer(request):
        name = next((page for page in PAGES if page in urlsplit(request.path).path), None)
        if request.path == "/" or not name:
            given.add(value := fresh(request))
            return moved(form.format(page="home", id=value)) if request.path == "/" else Answer(status=404)
        if not any(value in request.path for value in given):
            return Answer(status=403)
        given.add(value := fresh(request))
        return (
            f"<h1>{name * 2}</h1>" + "zebra" * (name == "jobs") + links(*(form.format(page=p, id=value) for p in PAGES))
        )

    return serve(answer)


@pytest.mark.parametrize("form", ["/{page}?sid={id}", "/{page}?token={id}", "/(S({id}))/{page}", "/{page};sess={id}"])
def test_an_id_that_is_named_as_one_is_no_part_of_a_name(serve, form):
    site = site_with_ids(serve, form)
    result = hunt("zebra", site.url)
    assert (result.hits, result.summary["complete"]) == (["/jobs"], True) and len(site.requests) <= 10


@pytest.mark.parametrize("form", ["/{page}?k={id}", "/s/{id}/{page}"])
def test_any_other_is_proved_by_pages_that_read_the_same(serve, state, form):
    site = site_with_ids(serve, form)
    hunt("zebra", site.url, "--state", state, "--max-pages", 8)
    result = longinus("resume", state, "--format", "jsonl")
    assert result.summary["complete"] and 1 <= result.summary["hits"] <= 6 and len(site.requests) < 50


@pytest.mark.parametrize("form", ["/{page}?sid={id}", "/s/{id}/{page}"])
def test_a_watch_has_no_news_of_a_new_id(serve, form):
    site = site_with_ids(serve, form)
    assert [bool(hunt("zebra", site.url, "--watch", "w").hits) for _ in range(2)] == [True, False]


@pytest.mark.parametrize("form", ["/{page}?sid={id}", "/{page}?k={id}", "/store/{id}/{page}"])
def test_the_id_of_a_thing_is_kept_though_most_things_read_the_same(serve, form):
    ids = [md5(bytes([number])).hexdigest() for number in range(12)]

    def answer(request):
        if not (value := next((each for each in ids if each in request.path), None)):
            return links(*(form.format(page="home", id=each) for each in ids))
        word = "zebra" * (value == ids[-1] and "jobs" in request.path)
        return request.path.replace(value, "") + word + links(*(form.format(page=page, id=value) for page in PAGES))

    assert hunt("zebra", serve(answer).url).hits == [form.format(page="jobs", id=ids[-1])]


def test_things_that_are_called_sessions_and_link_to_the_next(serve):
    ids = [md5(bytes([number])).hexdigest() for number in range(6)]

    def answer(request):
        path, _, value = request.path.partition("?session=")
        if not value:
            return links(*(f"/{page}?session={ids[0]}" for page in PAGES))
        return (
            "zebra" if value == ids[-1] else f"Talk {value[:5]}" + links(f"{path}?session={ids[ids.index(value) + 1]}")
        )

    assert len(hunt("zebra", serve(answer).url).hits) == len(PAGES)
