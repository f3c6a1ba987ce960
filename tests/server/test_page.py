"""The page at `/`, in a real browser."""

import re
from pathlib import Path

import openpyxl
import pytest
from selenium.webdriver import ActionChains, Keys

from tests.extract.documents import lines, pdf
from tests.server.browsing import table
from tests.server.running import Held
from tests.servers import until
from tests.web_server import Answer, html, links

MARKUP = "&lt;img src=x onerror=alert(1)&gt;"


def jobs(page):
    return page.server.ask("GET", "/jobs").json()


def order(page):
    return page.server.ask("GET", f"/jobs/{page.job_id}/order").json()


def test_sign_in_start_once_stop_go_on_and_hand_on_the_result(open_page, serve):
    pages = Held(4, held=2)
    odd = Answer(html(f"zebra {MARKUP}", title=MARKUP))
    site = serve(lambda request: odd if request.path == "/p000" else pages(request))
    page = open_page("--allow-private", LONGINUS_TOKEN="secret")
    driver = page.driver
    page["token"].send_keys("wrong\n")
    page["wrong"]
    page["token"].clear()
    page["token"].send_keys("secret\n")

    page.type("keywords", "zebra")
    page.type("urls", site.url)
    ActionChains(driver).double_click(page["start"]).perform()
    page.ends("Running", "2 places so far")
    assert page.rows(2)[0].count("<img src=x") == 2 and not page.all("img") and len(jobs(page)) == 1
    assert page.texts("#rows mark") == ["zebra"] * 2 and page.fits

    page["cancel"].click()
    page.ends("Stopped", "2 places")
    stopped = page.download("save-report").read_text("utf-8")
    assert "was stopped" in stopped and "still running" not in stopped
    pages.release()
    driver.refresh()
    page.press("Go on")
    page.ends("Complete", "4 places")
    assert len(page.rows(4)) == 4 and len(site.asked("/p000")) == len(jobs(page)) == 1

    workbook, text = page.download("xlsx"), page.download("csv")
    assert re.fullmatch(r"zebra-places-\d{4}-\d\d-\d\d\.xlsx", workbook.name)
    for path in (workbook, text):
        assert [row["url"] for row in table(path)] == [site / f"p00{number}" for number in range(4)]

    tabs = set(driver.window_handles)
    page["report"].click()
    driver.switch_to.window(until(lambda: set(driver.window_handles) - tabs).pop())
    assert "4 pages" in page["verdict"].text
    assert page["verdict"].value_of_css_property("display") == "flex"  # its style and its script are let through
    page["filter"].send_keys("p001")
    until(lambda: driver.find_element("id", "status").text)


def test_words_are_taken_as_meant_and_mistakes_are_told_in_plain_words(open_page, serve):
    site, page = serve({"/": "zebra"}), open_page()
    meanings = {
        '"Acme Corp"': ["Acme Corp"],
        "“Acme Corp”\n\n Globex \nGlobex": ["Acme Corp", "Globex"],
        "Acme, Globex;Initech": ["Acme", "Globex", "Initech"],
        "Acme OR Globex": ["Acme", "Globex"],
        '"Acme, the firm" or "Globex" "Initech"': ["Acme, the firm", "Globex", "Initech"],
        "Acme*\n• Globex\nCoca-Cola - the firm": ["Acme", "Globex", "Coca-Cola - the firm"],
        '"Acme Corp\n"Acme" merger\nAcme -Globex': [],
        "Acme, Inc.\n1,000 miles": ["Acme, Inc.", "1,000 miles"],
        "Marks & Spencer\nO'Neil\nand/or": ["Marks & Spencer", "O'Neil", "and/or"],
        '"terms and conditions"': ["terms and conditions"],
        "DO NOT SELL\nAcme and Globex": [],
    }
    for typed, meant in meanings.items():
        page.type("keywords", typed)
        assert page.texts("#understood b") == meant
    page["start"].click()
    page.says("refusal", "several ways")
    page.press("exactly as typed")
    page.press("Only pages that have them all")
    assert page.texts("#understood b") == ["DO NOT SELL", '"Acme" AND "Globex"'] and page.fits

    for words, sites, told in [
        ("", site.url, "Type the words"),
        ("zebra", " ", "Which sites should be read?"),
        ("zebra", "my site", "“my site” is not a web address"),
        ("zebra", site.url.replace("//", "//me:pw@"), "holds a password"),
        ("zebra", site.url, "private address"),
        ("x" * 1001, site.url, "longer than 1,000 characters"),
    ]:
        page.hunt(words, sites)
        page.says("refusal", told)
        assert bool(page.texts("#search")) == (sites == " ")
    page.type("most", "a few")
    page.hunt("zebra", site.url)
    page.says("refusal", "whole number")
    assert page.driver.switch_to.active_element == page["most"]
    Path("old.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    page.upload("old.xls")
    page.says("refusal", "The list old.xls has a password, or is in an old format")
    assert jobs(page) == [] and not site.requests


@pytest.mark.long
def test_plain_options_and_hints(open_page, serve):
    home = (
        "<header>Acme header</header><main><article><header>Acme story</header></article>"
        f'<img alt="Acme logo, by Initech">{links("/old/a", "/own")}</main><footer>Acme footer</footer>'
    )
    robots = Answer("User-agent: *\nDisallow: /own", "text/plain")
    site = serve({"/": home, "/old/a": "Acme of old", "/own": "Acme behind robots", "/robots.txt": robots})
    page = open_page("--allow-private")
    page.type("most", "1")
    page.hunt("Acme", site.url)
    page.ends("Stopped at its limit", "3 places")
    page.press("Read the rest")
    page.ends("Not complete", "4 places")
    page.press("Not read")
    assert "robots.txt does not allow it" in page.rows(1)[0] and "--" not in page["job"].text
    page.press("The site is mine")
    page.ends("Complete", "5 places")

    page.press("Change")
    assert page["own"].is_selected() and page["urls"].get_property("value") == site.url
    page.press("Skip the site")
    page.press("Also alt text")
    page.type("skip", "/old/")
    page["start"].click()
    page.ends("Complete", "3 places")
    page.rows(3)
    assert sorted(page.texts("#rows .passage")) == ["Acme behind robots", "Acme logo, by Initech", "Acme story"]
    assert "Skip the site’s header" in page["asked"].text

    page["back"].click()
    page.press("only the pages that I name", "#reach")
    page.hunt("Initech", site.url)
    page.ends("Complete", "No hit, but a near miss")
    page.press("Hunt for that too")
    page.ends("Complete", "1 place")

    site.pages["/terms.pdf"] = Answer(pdf(lines("Contents"), lines("Sold by Acme")), "application/pdf")
    page["back"].click()
    page.hunt("Acme", site / "terms.pdf")
    page.says("rows", "page 2")
    assert page.all("#rows a")[0].get_attribute("href") == site / "terms.pdf#page=2"


def test_neither_a_near_miss_nor_another_sites_document_leaves_a_site_green(open_page, serve):
    host = serve({"/a.pdf": Answer(pdf(lines("A zebra")), "application/pdf")}, host="127.0.0.4")
    styled = {"/": '<link rel="stylesheet" href="a.css">Hay', "/a.css": Answer("/* zebra */", "text/css")}
    all_pages = (styled, {"/": f'<a href="{host / "a.pdf"}">Ours</a>'}, {"/": "A horse"})
    sites = [serve(pages, host=f"127.0.0.{n}") for n, pages in enumerate(all_pages, 1)]
    page = open_page("--allow-private")
    page.hunt("zebra", "\n".join(site.url for site in sites))
    page.ends("Complete", "1 place")
    until(lambda: page.texts("#rows .badge") == ["Not known", "Not known", "Not there"])
    page.press("Hunt for that too")
    page.ends("Complete", "2 places")
    until(lambda: page.texts("#rows .badge") == ["Found", "Not known", "Not there"])


def test_a_list_gets_an_answer_for_each_site(open_page, serve):
    found, without, down = (
        serve({"/": text}, host=f"127.0.0.{n}") for n, text in enumerate(["A zebra", "A horse", ""], 1)
    )
    down.close()
    rows = [["Firm", "Website"], ["Zoo", found.url], ["Farm", without.url], ["Closed", down.url], ["Stall", "n/a"]]
    book = openpyxl.Workbook()
    for row in [["Our suppliers"], [], *rows]:
        book.active.append(row)
    book.save("firms.xlsx")
    page = open_page("--allow-private")
    page.type("keywords", "zebra")
    page.upload("firms.xlsx")
    page.says("list", "3 sites in firms.xlsx")
    assert "line 7" in page["list"].text and page.fits
    page["start"].click()
    page.ends("Not complete", "1 place")
    assert page["spread"].text == "Found on 1 of 4 sites, not there on 1, not known for 2." and page.fits
    until(lambda: page.texts("#rows .badge") == ["Found", "Not there", "Not known", "Not known"])
    assert "the connection failed" in page.rows(4)[2]
    answers = {row["Firm"]: (row["answer"], row["pages with “zebra”"]) for row in table(page.download("sites-xlsx"))}
    unknown = ("not known", None)
    assert answers == {"Zoo": ("found", 1), "Farm": ("not there", 0), "Closed": unknown, "Stall": unknown}
    page.press("Show the places")
    page.says("rows", "A zebra")

    serve({"/": "Another zebra"}, host="127.0.0.3", port=down.port)
    page.press("Try the failed pages again")
    page.says("spread", "Found on 2 of 4 sites")

    page.press("Change")
    page.press("Remove the list")
    page.hunt("zebra", "\n".join("\t".join(row) for row in rows))
    page.says("refusal", "Mend your list")
    page["start"].click()
    page.says("spread", "Found on 2 of 4 sites")
    page["back"].click()
    page.hunt("zebra", f"{found.url}, {without.url}")
    page.says("spread", "Found on 1 of 2 sites, not there on 1.")
    assert order(page)["urls"] == [found.url, without.url]
    page["back"].click()
    until(lambda: len(page.texts("#jobs li")) == 3)
    assert page.fits and not page.squeezed("#jobs a")


@pytest.mark.long
def test_tick_off_by_keyboard_and_see_next_week_what_is_left(open_page, serve):
    texts = {"/a": "Mended zebra", "/b": "Forgotten zebra", "/c": "Historic zebra", "/d": "A zebra that isn’t checked"}
    pages = {
        "/": links(*texts, "/many"),
        "/many": "".join(f"<p>Stripe {n} of a zebra.</p>" for n in range(120)),
    } | texts
    site, page = serve(pages), open_page("--allow-private")

    def keys(*pressed):
        ActionChains(page.driver).send_keys(*pressed).perform()

    until(lambda: page.driver.switch_to.active_element == page["keywords"])
    keys("zebra", Keys.TAB, site.url, *[Keys.TAB] * 7, Keys.ENTER)
    page.ends("Complete", "124 places")
    page.rows(100)
    page["more"].send_keys(Keys.ENTER)
    page.rows(124)
    page["find"].send_keys("ISN'T")
    page.rows(1)
    page.type("find", "")
    page.rows(100)
    page["find"].click()
    keys(Keys.TAB, " ", *[Keys.TAB] * 3, " ", *[Keys.TAB] * 5, Keys.ENTER)
    page.ends("Complete", "121 of 124 places left")

    first = page.job_id
    pages |= {"/a": "Mended", "/d": Answer(status=403), "/many": "<p>Stripe 1 of a zebra.</p><p>A young zebra</p>"}
    page.press("Run again")
    page.ends("Not complete", "3 of 4 places left")
    assert page["since"].text == "Since last time: 120 gone, 1 new, 3 still there. 1 place could not be checked."
    assert "Ticked last time, but still there" in page.rows(3)[0] and page.fits
    statuses = {row["passage"]: row["status"] for row in table(page.download("csv"))}
    assert {passage: status for passage, status in statuses.items() if status != "gone"} == {
        "A zebra that isn’t checked": "not checked",
        "Forgotten zebra": "to do (ticked, but still there)",
        "Historic zebra": "can stay",
        "Stripe 1 of a zebra.": "to do",
        "A young zebra": "to do (new)",
    }
    page.press("New since last time (1)")
    assert "A young zebra" in page.rows(1)[0]
    page.press("Not checked")
    page.says("rows", "isn’t checked")

    page.press("The run before")
    page.ends("Complete", "121 of 124 places left")
    page["forget"].click()
    page["really"].click()
    until(lambda: len(page.texts("#jobs li")) == 1)
    assert "3 places to do" in page["jobs"].text
    page.driver.get(f"{page.server.url}/#{first}")
    page.says("lost", "not on this server")
    page.server.kill()
    page.says("offline", "does not answer")


def test_the_api_docs_need_no_network_and_no_token(open_page):
    page = open_page(LONGINUS_TOKEN="secret")
    page.driver.get(f"{page.server.url.rstrip('/')}/docs")
    until(lambda: "/jobs" in page.texts(".opblock-summary-path"))
    loaded = page.driver.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
    assert loaded and all(url.startswith(page.server.url) for url in loaded)
