import gzip

import pytest

from longinus.extract import sitemap
from longinus.extract.html import read_html
from longinus.extract.sitemap import Sitemap, is_sitemap, read_sitemap
from longinus.model import Link, Reason, Sign, Unreadable

SITE = "https://a.example"
URL = f"{SITE}/maps/sitemap.xml"
PAGES = [f"{SITE}/caf%C3%A9", f"{SITE}/b?x=1&copy=2"]
URLSET = f"""<?xml version="1.0" encoding="UTF-8"?><!-- <url><loc>/hidden</loc></url> -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><image:image><image:loc>/a.png</image:loc></image:image><loc>
  {SITE}/café#top </loc></url>
<url><loc>/b?x=1&amp;copy=2&#38;utm_source=x</loc></url><url><loc>mailto:a@a.example</loc></url><url><loc/></url>
<url><loc>/b?x=1&copy=2</loc></url></urlset>"""


@pytest.mark.parametrize(
    "body",
    [
        *(URLSET.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        URLSET.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        URLSET.replace("UTF-8", "utf-16"),  # as .NET writes it above UTF-8
        gzip.compress(URLSET.encode()),
        gzip.compress(gzip.compress(URLSET.encode())),
        gzip.compress(URLSET[:200].encode()) + gzip.compress(URLSET[200:].encode()),
        "<b>Warning</b>: PHP<br />" + URLSET,
        "<s:urlset>" + "".join(f"<s:url><s:loc><![CDATA[{url}]]></s:loc></s:url>" for url in PAGES) + "</s:urlset>",
        "\ufeff" + "\r\n\r\n".join(PAGES),
        "<rss><channel><link>/</link>" + "".join(f"<item><link>{u}</link></item>" for u in PAGES) + "</channel></rss>",
        f"""<feed><link href="/"/><entry><link href="{PAGES[0]}"/><link rel="edit" href="/e"/></entry>
        <entry><link href='/b?x=1&amp;copy=2' rel='alternate'></link></entry></feed>""",
    ],
    ids=lambda body: str(len(body)),
)
def test_every_form_gives_the_same_pages(body):
    assert read_sitemap(body.encode() if isinstance(body, str) else body, URL) == Sitemap(PAGES, [], False)


def test_an_index_and_an_empty_sitemap():
    index = b"<sitemapindex><sitemap><loc>one.xml.gz</loc></sitemap></sitemapindex>"
    assert read_sitemap(index, URL) == Sitemap([], [f"{SITE}/maps/one.xml.gz"], False)
    assert read_sitemap(b"<urlset />", URL) == Sitemap([], [], False)


def test_a_cut_file_gives_only_whole_urls():
    start = URLSET.encode().partition(b"&amp;")[0]
    assert read_sitemap(start, URL) == Sitemap(PAGES[:1], [], True)
    assert read_sitemap(gzip.compress("\n".join(PAGES).encode(), 0)[:-12], URL) == Sitemap(PAGES[:1], [], True)


def test_inflation_is_bounded(monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_BYTES", 1000)
    body = gzip.compress((PAGES[0] + "\n" * 10**6 + PAGES[1]).encode())
    assert read_sitemap(body, URL) == Sitemap(PAGES[:1], [], True)


def test_entities_are_not_expanded():
    body = b'<!DOCTYPE urlset [<!ENTITY e "boom">]><urlset><url><loc>/&e;</loc></url></urlset>'
    assert read_sitemap(body, URL).pages == [f"{SITE}/&e;"]


@pytest.mark.parametrize("junk", ["<", "<a", "<a>", "a", "<!--", "<![CDATA[", "</x>", "<entry><link href='"])
def test_long_junk_ends(junk):
    assert read_sitemap(f"<urlset><{junk * 50_000}".encode(), URL) == Sitemap([], [], True)


@pytest.mark.parametrize("body", [b"", b"Not found", b"<html><body>\nhttps://a.example/\n", b"<Error/>", b"\x1f\x8bno"])
def test_what_is_no_sitemap(body):
    with pytest.raises(Unreadable) as raised:
        read_sitemap(body, URL)
    assert raised.value.reason == Reason.UNSUPPORTED


@pytest.mark.parametrize(
    ("source", "pages", "sitemaps"),
    [
        ('<urlset><url><loc>/a</loc><xhtml:link rel="alternate" hreflang="de" href="/b"/></url></urlset>', "a b", ""),
        (f"<rss><channel><item><guid>{SITE}/a</guid></item><item><guid>1234</guid></item></channel></rss>", "a", ""),
        (f'<rss><channel><item><guid isPermaLink="false">{SITE}/a</guid></item></channel></rss>', "", ""),
        ('<rss><channel><item><enclosure url="/a"/><comments>/b</comments></item></channel></rss>', "a b", ""),
        ('<rss><channel><atom:link rel="next" href="/a"/><atom:link rel="self" href="/b"/></channel></rss>', "", "a"),
        ('<feed><entry><link rel="enclosure" href="/a"/><content src="/b"/></entry></feed>', "a b", ""),
        (
            '<feed xml:base="/x/"><entry xml:base="y/"><link href="a"/></entry><entry><link href="b"/></entry></feed>',
            "x/y/a x/b",
            "",
        ),
        ('<feed><link rel="prev-archive" href="/a"/></feed>', "", "a"),
        ('<rdf:RDF><rdf:Seq><rdf:li rdf:resource="/a"/></rdf:Seq><item rdf:about="/b"></item></rdf:RDF>', "a b", ""),
        (
            """{"version": "https://jsonfeed.org/version/1.1", "next_url": "/c",
            "items": [{"url": "/a", "attachments": [{"url": "/b"}]}]}""",
            "a b",
            "c",
        ),
    ],
)
def test_every_address_counts(source, pages, sitemaps):
    wanted = ([f"{SITE}/{path}" for path in paths.split()] for paths in (pages, sitemaps))
    assert read_sitemap(source.encode(), URL) == Sitemap(*wanted, False)


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        (URLSET.encode("utf-8-sig"), True),
        (URLSET.encode("utf-16"), True),
        (gzip.compress(gzip.compress(URLSET.encode())), True),
        (b'<?xml version="1.0"?>\n<?xml-stylesheet href="a.xsl"?>\n<s:sitemapindex xmlns:s="x">', True),
        ("\r\n".join(PAGES).encode(), True),
        (gzip.compress("\n".join(PAGES * 500).encode()), True),
        (f"Our friends:\n{PAGES[0]}".encode(), False),
        (f"{PAGES[0]} is our address".encode(), False),
        (b"<html><pre><urlset></urlset></pre>", False),
        (b"<rss><channel></channel></rss>", False),
        (b"\x1f\x8bno", False),
        (b"", False),
    ],
    ids=lambda each: str(each)[:12],
)
def test_a_sitemap_is_known_by_its_content(body, answer):
    assert is_sitemap(body) is answer


def test_a_page_may_name_its_sitemap():
    page = read_html('<link rel="sitemap" type="application/xml" href="all.xml">', URL)
    assert page.head_links == (Link(f"{SITE}/maps/all.xml", sign=Sign.SITEMAP),)
