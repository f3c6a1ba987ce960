"""A deck is one page at whichever slide it is entered. An app whose arrows lead to other text has a page for each."""

import pytest

from tests.command import hunt
from tests.web_server import scripted

TREES = ["oak", "ash", "elm", "yew", "fir", "box", "bay", "fig"]
ARROWS = """<button id=back aria-label="Previous slide">&lt;</button>
<button id=on aria-label="Next slide">&gt;</button><div id=view></div>"""
CONTENTS = "".join(f'<a href="#/{number}">{tree}</a> ' for number, tree in enumerate(TREES) if number)


def stepped(draw, last=7):
    """`draw` shows the place `at`, which the fragment keeps."""
    return f"""
    const place = () => +location.hash.slice(2), go = (by) => location.hash = '#/' + (place() + by || '');
    back.onclick = () => go(-1); on.onclick = () => go(1);
    (onhashchange = async () => {{
      const at = place();
      back.disabled = at == 0; on.disabled = at == {last};
      {draw}
    }})()"""


def deck(draw="", more=""):
    slides = "".join(f"<section><h2>{tree}</h2><p>{'zebra' if tree == 'box' else 'wood'}</section>" for tree in TREES)
    turn = "document.querySelectorAll('section').forEach((each, number) => each.hidden = number != at);"
    return stepped(turn + draw), slides + ARROWS + more


NUMBER = "view.innerHTML = `<a href='#/${at || ''}'>${at + 1}</a>`"
RETOLD = "view.textContent = document.querySelectorAll('h2')[at].textContent + ' wood ' + at"
DECKS = {
    "plain": deck(),
    "whose-number-is-a-link": deck(NUMBER),
    "with-contents": deck(more=CONTENTS),
    "told-again-for-screen-readers": deck(RETOLD, CONTENTS),
}


@pytest.mark.parametrize("start", ["", "#/3"])
def test_a_deck_is_one_page(serve, start):
    site = serve({f"/{name}": scripted(*page) for name, page in DECKS.items()})
    result = hunt("zebra", *(site / f"{name}{start}" for name in DECKS))
    assert result.hits == sorted(f"/{name}{start}" for name in DECKS)
    assert result.summary["complete"]


ROUTES = {
    "other-words": "view.textContent = at == 5 ? WORD : 'wood'",
    "late-words": "at == 5 && setTimeout(() => place() == 5 && show(), 3000)",
    "a-request": "await fetch('text?' + at); if (at == 5 && !window.hasMoved) show(); window.hasMoved = true",
}


@pytest.mark.parametrize("start", ["", "#/3"])
def test_a_route_at_which_a_step_may_bring_more_is_a_page(serve, start):
    pages = {f"/{name}": scripted(stepped(draw), ARROWS + CONTENTS) for name, draw in ROUTES.items()}
    site = serve(lambda request: pages.get(request.path, "wood"))
    result = hunt("zebra", *(site / f"{name}{start}" for name in ROUTES))
    assert {f"/{name}#/5" for name in ROUTES} <= set(result.hits)


def test_steps_that_show_only_numbers_go_on_from_where_they_were_given_up(serve):
    site = serve({"/": scripted(stepped("view.textContent = at == 40 ? WORD : 'Photo ' + at", last=45), ARROWS)})
    assert "/#/40" in hunt("zebra", site / "#/1").hits


def test_a_slide_is_a_page_if_more_than_text_is_searched(serve):
    picture = "document.images[0].alt = at == 5 ? WORD : ''"
    site = serve({"/": scripted(stepped(picture), ARROWS + CONTENTS + "<img>")})
    assert hunt("zebra", site.url, "--look-in", "all").hits == ["/#/5"]
