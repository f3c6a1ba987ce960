import re

import pytest

from longinus.extract.recipe import flat, parse_recipe
from longinus.extract.recipe_page import read_page

URL = "https://shop.example/a/list"
GOOD = {"url": URL, "item": "li", "fields": {"name": "h2"}}


def nested(depth):
    detail = {"follow": "a", "fields": {"last": "b"}}
    for _ in range(depth - 1):
        detail = {"follow": "a", "detail": detail}
    return detail


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"url": None}, "`url`"),
        ({"url": []}, "`url`"),
        ({"url": "file:///shop.html"}, "`url`"),
        ({"url": "./shop"}, "`url`"),
        ({"url": URL + "x" * 3000}, "`url`"),
        ({"url": URL + "{page}"}, "`pages`"),
        ({"pages": [1, 2]}, "{page}"),
        *(({"url": URL + "{page}", "pages": bad}, "`pages`") for bad in (3, [2, 1], [1, True], [1, 5, 0], [1, 10**17])),
        ({"feilds": {}}, "Did you mean `fields`"),
        ({"item": "li["}, "'li['"),
        ({"item": "li @id"}, "`item`"),
        ({"next": 3}, "`next`"),
        ({"fields": {}}, "`fields`"),
        ({"fields": ["h2"]}, "`fields`"),
        ({"fields": {"": "h2"}}, "`fields`"),
        ({"fields": {f"f{n}": "b" for n in range(101)}}, "`fields`"),
        ({"fields": {"name": "h2::text"}}, '"a @href"'),
        ({"fields": {"name": ["h2", "h3"]}}, "`fields.name`"),
        ({"fields": {"name": "b " * 300}}, "`fields.name`"),
        ({"fields": {"name": ":is(" * 5 + "b" + ")" * 5}}, "`fields.name`"),
        ({"fields": {"name": "b\ud800"}}, "`fields.name`"),
        ({"detail": {"fields": {"sku": "b"}}}, "`detail.follow`"),
        ({"detail": {"follow": "a"}}, "`detail.fields`"),
        ({"detail": {"follow": "a", "fields": {"name": "b"}}}, "`detail.fields.name`"),
        ({"detail": {"follow": "a", "item": "b"}}, "`detail.item`"),
        ({"detail": nested(6)}, "5 deep"),
    ],
)
def test_a_bad_recipe_is_refused_by_its_key(change, named):
    with pytest.raises(ValueError, match=re.escape(named)):
        parse_recipe(GOOD | change)


def test_a_bad_url_is_shown_without_its_password():
    with pytest.raises(ValueError, match=r"shop\.example") as raised:
        parse_recipe(GOOD | {"url": "ftp://me:hunter2@shop.example/"})
    assert "hunter2" not in str(raised.value)


def test_pages_are_numbered_in_order():
    recipe = parse_recipe(GOOD | {"url": [URL + "?from={page}", URL], "pages": [0, 50, 25], "detail": nested(5)})
    assert recipe.pages == (f"{URL}?from=0", f"{URL}?from=25", f"{URL}?from=50", URL)


@pytest.mark.parametrize(
    ("html", "selector", "value"),
    [
        ("<li><p> Ket<b>tle</b>\n  set <script>x()</script></p>", "p", "Kettle set"),
        ("<li><div><p>one</p>two<br>three</div>", "div", "one\ntwo\nthree"),
        ("<li><table><tr><td>1<td>2</table>", "tr", "1\n2"),
        ("<li><pre>a\nb</pre>", "pre", "a\nb"),
        ('<li><script type="application/ld+json"> {"a": 1} </script>', "script", '{"a": 1}'),
        ("<li><p></p>", "p", ""),
        ("<li><p>x</p>", "b", None),
        ("<li><p>x</p>", ["b"], []),
        ("<li><b class=x>1</b><i>2</i>", ["i, b, .x"], ["1", "2"]),
        ('<li><a>no</a><a href="b?utm_x=1#c">', "a @href", "https://shop.example/a/b?utm_x=1#c"),
        ('<base href="/z/"><li><img src="p.png">', ["img @src"], ["https://shop.example/z/p.png"]),
        ('<li><a href="mailto:a@b.example">', 'a[href*="@"] @href', "mailto:a@b.example"),
        ("<li><input disabled>", "input @disabled", ""),
        ('<li data-Id="7">x', "@data-Id", "7"),
        ("<li>x", "li", "x"),
        ("<li>x<b>y</b>", ":scope", "xy"),
        ("<li><p><b>deep</b></p><b>child</b>", "> b", "child"),
        ("<ul><li>x</li><p>after</p></ul>", "+ p", "after"),
        ("<li><dl><dt>Size<dd>9<dt>Town<dd>York</dl>", 'dt:contains("Town") + dd', "York"),
        ('<li><b title=":scope">x</b>', '[title=":scope"]', "x"),
        ('<li><div><template shadowrootmode="open"><b>in</b></template></div>', "b", "in"),
    ],
)
def test_what_a_field_takes(html, selector, value):
    reading = read_page(parse_recipe(GOOD | {"fields": {"it": selector}}), html, URL)
    assert [part["fields"] for part in reading["items"]] == [{"it": value}]


@pytest.mark.parametrize(
    ("html", "selector", "link"),
    [
        ('<a href="#">x</a><a href="javascript:go()">y</a><a href="2#top">', "a", "https://shop.example/a/2"),
        ('<p class="next"><a href="#/2">', ".next", f"{URL}#/2"),
        ('<button data-url="/2">', "button @data-url", "https://shop.example/2"),
        ("<button>More</button>", "button", None),
    ],
)
def test_where_a_link_leads(html, selector, link):
    assert read_page(parse_recipe(GOOD | {"next": selector}), html, URL)["next"] == link


def test_without_item_the_page_is_one():
    reading = read_page(parse_recipe({"url": URL, "fields": {"title": "title"}}), "<title>Tea</title>", URL)
    assert [part["fields"] for part in reading["items"]] == [{"title": "Tea"}]


def test_a_field_named_url_keeps_a_column():
    item = {"id": "1", "url": "list", "fields": {"url": "own", "name": "x"}}
    assert flat(item) == {"id": "1", "url": "list", "fields.url": "own", "name": "x"}
