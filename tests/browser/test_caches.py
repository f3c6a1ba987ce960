"""What a tab keeps from one page to the next must never change what the next one shows."""

import base64
import time

import pytest

from longinus import hunt
from longinus.browser.tab import Tab
from tests.web_server import Answer, javascript, moved, scripted

PAGES = ("one", "two", "three")
FOR_AN_HOUR = {"Cache-Control": "max-age=3600"}
BY_REFERER = FOR_AN_HOUR | {"Vary": "Referer"}


def found(site, paths=PAGES, **options):
    with hunt("zebra", [site / path for path in paths], threads=1, **options) as hits:
        paths = [hit.url.removeprefix(site.url) for hit in hits]
    assert hits.summary.complete
    return paths


def three(page):
    return {f"/{name}": page for name in PAGES}


@pytest.mark.parametrize(
    ("headers", "requests"), [({}, 1), (FOR_AN_HOUR, 1), ({"Cache-Control": "no-store"}, 3), ({"ETag": '"a"'}, 3)]
)
def test_a_style_sheet_is_kept_unless_its_server_objects(serve, headers, requests):
    sheet = Answer("b { display: block }", "text/css", headers=headers)
    site = serve(three(scripted("", "<link rel=stylesheet href=a.css>a<b>zebra</b>b")) | {"/a.css": sheet})
    assert found(site, word=True) == list(PAGES)
    assert len(site.asked("/a.css")) == requests


@pytest.mark.parametrize("headers", [{}, BY_REFERER, FOR_AN_HOUR | {"Vary": "Origin, cookie"}])
def test_a_script_that_differs_by_page(serve, headers):
    def script(request):
        by_cookie = "cookie" in headers.get("Vary", "")
        third = "three" in request.headers.get("Cookie" if by_cookie else "Referer", "")
        return javascript("show()" * third, headers=headers)

    page = scripted("", "<body>") + "<script src=a.js></script>"
    site = serve({f"/{name}": Answer(page, headers={"Set-Cookie": f"page={name}"}) for name in PAGES})
    site.pages["/a.js"] = script
    assert found(site) == ["three"]


def for_third(request, answer, otherwise):
    return answer if "three" in request.headers["Referer"] else otherwise


def test_a_style_sheet_that_differs_by_page(serve):
    def sheet(request):
        return Answer(for_third(request, "b { display: block }", "i {}"), "text/css", headers=BY_REFERER)

    site = serve(three(scripted("", "<link rel=stylesheet href=a.css>a<b>zebra</b>b")) | {"/a.css": sheet})
    assert found(site, word=True) == ["three"]


def test_a_redirect_to_a_script_that_differs_by_page(serve):
    site = serve(three(scripted("") + "<script src=a.js></script>"))
    site.pages["/a.js"] = lambda request: moved(for_third(request, "yes.js", "no.js"), **BY_REFERER)
    site.pages["/yes.js"] = javascript("show()", headers=FOR_AN_HOUR)
    site.pages["/no.js"] = javascript("", headers=FOR_AN_HOUR)
    assert found(site) == ["three"]


def test_a_script_that_differs_by_frame(serve):
    second = "document.body.appendChild(document.createElement('iframe')).src = 'three'"
    site = serve(three(scripted("") + "<script src=a.js></script>"))
    site.pages["/frames"] = f'<iframe src=one onload="{second}"></iframe>'
    site.pages["/a.js"] = lambda request: javascript(for_third(request, "show()", ""), headers=BY_REFERER)
    assert found(site, ["frames"]) == ["frames"]


def test_a_page_that_measures_an_image_gets_no_stand_in_from_the_page_before(serve):
    image = Answer('<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>', "image/svg+xml")
    code = "i = new Image(); i.src = 'a.svg'; go = () => i.width > 1 && show(); i.complete ? go() : i.onload = go"
    site = serve(three(scripted("", "<img src=a.svg>")) | {"/three": scripted(code), "/a.svg": image})
    assert found(site) == ["three"]


def test_a_service_worker_does_not_answer_the_pages_requests(serve):
    worker = """onactivate = e => e.waitUntil(clients.claim());
    onfetch = e => e.respondWith(new Response(''))"""
    code = """const workers = navigator.serviceWorker; workers.register('w.js');
    workers.oncontrollerchange = () => fetch('word').then(r => r.text()).then(atob).then(show)"""
    word = Answer(base64.b64encode(b"zebra"), "text/plain")
    site = serve(three(scripted(code)) | {"/w.js": javascript(worker), "/word": word})
    assert found(site, wait=1500) == list(PAGES)


@pytest.mark.parametrize("script", ["setTimeout(show, 300)", "indexedDB.open('a').onsuccess = () => show()"])
@pytest.mark.long
def test_a_tab_lets_go_of_past_pages(serve, monkeypatch, script):
    monkeypatch.setattr("longinus.browser.tab._SWEEP_PAGES", 3)
    prepare, documents = Tab.prepare, []

    def counted(tab, *arguments):
        documents.append(tab.call("Memory.getDOMCounters", time.monotonic() + 30)["documents"])
        prepare(tab, *arguments)

    monkeypatch.setattr(Tab, "prepare", counted)
    paths = [f"p{number}" for number in range(12)]
    site = serve({f"/{path}": scripted(script) for path in paths})
    assert sorted(found(site, paths)) == sorted(paths)
    assert max(documents) <= 7, documents
