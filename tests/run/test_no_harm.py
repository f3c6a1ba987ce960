"""Whole hunts on sites whose links act."""

from pathlib import Path

from tests.command import hunt, longinus
from tests.web_server import Answer, links, moved, scripted

SIGNED_IN = ("-H", "Cookie: sid=1")


def asked(site):
    return {seen.path for seen in site.requests} - {"/robots.txt", "/sitemap.xml"}


def test_no_way_leads_to_an_address_that_acts(serve):
    home = (
        links("hop", "framed", "sent")
        + '<a href="icon"><img alt="Delete"></a><a href="sure" data-confirm="?">Go</a><a href="sure">Go</a>'
        + "<button onclick=\"if (confirm('?')) location = 'button'\">Go</button>"
    )
    site = serve(
        {
            "/": home,
            "/hop": moved("/a?_wpnonce=1"),
            "/framed": '<iframe src="b?sectok=1"></iframe>',
            "/sent": scripted("location = '/posts/1/delete'"),
        }
    )
    result = hunt("zebra", site.url, *SIGNED_IN)
    assert asked(site) == {"/", "/hop", "/framed", "/sent"}
    assert (result.summary["reasons"], result.summary["complete"]) == ({"action": 6}, True)


def test_a_plain_link_opens_the_address_of_one_that_posts(serve):
    posts = '<a href="/posts/1" data-method="delete">Delete</a><a href="/posts/2" data-method="delete">Delete</a>'
    site = serve(lambda request: {"/": posts + links("list"), "/list": links("/posts/1")}.get(request.path, "zebra"))
    assert hunt("zebra", site.url, *SIGNED_IN).hits == ["/posts/1"]


def test_add_to_cart_is_a_sign_unless_a_plain_link_leads_there_too(serve):
    buy = '<a href="/?do=1&id=1">Add to basket</a><a href="/?id=2">Add to basket</a><a href="/?id=2">Chair</a>'
    assert hunt("zebra", serve(lambda request: "zebra" if "?" in request.path else buy).url).hits == ["/?id=2"]


def test_a_sign_holds_when_a_later_seed_brings_the_link_into_scope(serve):
    act = '<a href="/b/go" data-confirm="?">Go</a>'
    site = serve({"/a/": act, "/b/": Answer(links("/a/"), after=0.3)})
    hunt("zebra", site / "a/", site / "b/", "--strategy", "shallow", "--depth", 3)
    assert asked(site) == {"/a/", "/b/"}


def test_follow_overrides_without_narrowing(serve):
    site = serve(lambda _: "zebra" + links("/a?token=1", "/b?token=2", "/c"))
    assert hunt("zebra", site.url, "--follow", "/a", "--follow", "nothing").hits == ["/", "/a?token=1", "/c"]


def test_the_other_commands_do_no_harm_either(serve):
    rows = '<li><a href="go" data-confirm="?">A</a></li><li><a href="x?csrf=1">B</a></li><li><a href="ok">C</a></li>'
    site = serve({"/": rows + '<img src="vote?id=1"><img src="delete.png">', "/ok": "<h1>Fine</h1>"})
    Path("r.toml").write_text(
        f'url = "{site.url}"\nitem = "li"\nfields = {{name = "a"}}\ndetail = {{follow = "a", fields = {{h = "h1"}}}}'
    )
    assert len(longinus("scrape", "r.toml").lines("item")) == 3
    longinus("map", site.url, "--state", "s", "--keep-html")
    longinus("export", "s", "mirror", "--assets")
    assert asked(site) == {"/", "/ok", "/delete.png"}


def test_only_a_hunt_without_a_sign_in_is_told_of_no_robots(serve):
    site = serve({"/": links("a"), "/robots.txt": Answer("User-agent: *\nDisallow: /a", "text/plain")})
    assert "--no-robots" in hunt("zebra", site.url).err
    result = hunt("zebra", site.url, *SIGNED_IN)
    assert result.ends["/a"] == "unread/robots" and "no-robots" not in result.err + result.out
