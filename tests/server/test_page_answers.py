"""That the page's answers are true, and that it can be worked on by several people, in a real browser."""

import re
from pathlib import Path

import openpyxl
import pytest

from tests.server.browsing import table
from tests.server.running import Held
from tests.servers import until
from tests.web_server import Answer, links

JARGON = re.compile(r"seed|final_url|flag|(?<![\w-])--[a-z]", re.I)


def words_of(path):
    if path.suffix == ".xlsx":
        return " ".join(str(cell) for sheet in openpyxl.load_workbook(path) for row in sheet.values for cell in row)
    return re.sub(r"<(style|script)>.*?</\1>|<.*?>", " ", path.read_text("utf-8"), flags=re.S)


def test_mistyped_words_are_never_plainly_not_found(open_page, serve):
    site, page = serve({"/": "Acme Corp and Globex are in Springfield."}), open_page("--allow-private")
    for typed in (
        '"Acme Corp, Initech',
        "'Acme' 'Globex'",
        "Acme OR",
        "1. Acme\n2. Globex",
        "Acme, Globex AND Springfield",
    ):
        page.type("keywords", typed)
        if " AND " in typed:
            page.press("A condition")
        page.type("urls", site.url)
        page["start"].click()
        page.ends("Complete", "No hit, but a near miss")
        assert "good" not in page["state"].get_attribute("class")
        first = page.job_id
        page["back"].click()
    page.says("jobs", "a near miss")
    assert not page.all("#jobs .good")
    page[f"job-{first}"].click()
    page.press("Hunt for that too")
    page.ends("Complete", "3 places")


def test_sites_on_several_hosts_and_on_one_each_get_their_own_answer(open_page, serve):
    first, twelfth = (serve({"/": f"The zebra of {n}"}, host=f"127.0.0.{n}") for n in (1, 12))
    firms = {"/zoo/": "A zebra at the zoo" + links("/farm/"), "/farm/": "A horse" + links("/zoo/")}
    shared, page = serve(firms, host="127.0.0.3"), open_page("--allow-private")
    page.hunt("zebra", "\n".join([first.url, twelfth.url, shared / "zoo/", shared / "farm/", shared / "shut/"]))
    page.says("spread", "Found on 3 of 5 sites, not there on 1, not known for 1.")
    until(lambda: page.texts("#rows .badge") == ["Found", "Found", "Found", "Not there", "Not known"])
    assert "A zebra at the zoo" in page.rows(5)[2] and page.fits
    assert page.all("#rows .quote")[2].get_attribute("href") == shared / "zoo/"

    files = [page.download(name) for name in ("sites-xlsx", "sites-csv", "xlsx", "save-report")]
    assert [(row["answer"], row["found at"]) for row in table(files[0])[2:]] == [
        ("found", shared / "zoo/"),
        ("not there", None),
        ("not known", None),
    ]
    assert [JARGON.findall(words_of(path)) for path in files] == [[]] * 4

    page.press("Show the places")
    page.says("one-site", first.url)
    assert "The zebra of 1" in page.rows(1)[0]
    page.press("Show those of all sites")
    page.rows(3)


@pytest.mark.long
def test_a_site_is_read_only_until_it_has_its_answer(open_page, serve):
    pages = {f"/{number}": f"Zebra {number}" for number in range(40)}
    large, small = serve(pages | {"/": "A zebra" + links(*pages)}), serve({"/": "Hay"}, host="127.0.0.2")
    page = open_page("--allow-private")
    page.press("A yes or no is enough")
    page.hunt("zebra", f"{large.url}\n{small.url}")
    page.ends("Answered", "1 place")
    assert page["spread"].text == "Found on 1 of 2 sites, not there on 1."
    page.press("Read the rest")
    page.ends("Complete", "41 places")


def test_a_list_with_a_row_that_was_not_read_is_not_green(open_page, serve):
    site, page = serve({"/": "A horse"}), open_page("--allow-private")
    for mistyped in (site.url.replace("http", "htp"), site.url.replace(".", "..", 1), f"{site.url} and more"):
        page.hunt("zebra", mistyped)
        page.says("refusal", mistyped)
        assert "is not a web address" in page["refusal"].text and "table" not in page["refusal"].text
    Path("firms.csv").write_text(f"Firm,Website\nFarm,{site.url}\nStall,ask Ann\n")
    watch = "told = []; new MutationObserver(() => told.push(sending.innerText)).observe(sending, arguments[0])"
    page.driver.execute_script(watch, {"childList": True, "subtree": True})
    page.upload("firms.csv")
    page.says("list", "Cannot be used: “Stall · ask Ann”")
    assert page.driver.execute_script("return told")[0].startswith("Sending firms.csv") and not page.texts("#sending")
    page.press("More options")
    page.press("Whole words")
    page.driver.refresh()
    page.says("list", "1 site in firms.csv")
    assert page["keywords"].get_property("value") == "zebra" and page["word"].is_selected()
    page["start"].click()
    page.ends("Not complete", "Not found in what was read")
    assert "1 row with no address" in page["verdict"].text
    page.driver.refresh()
    page["back"].click()
    assert page["keywords"].get_property("value") == "" and not page.texts("#list")


def test_a_footer_is_known_by_standing_on_most_pages(open_page, serve):
    own = {"/": links("/a", "/b", "/c", "/d"), "/a": "Acme teaser", "/b": "Acme teaser", "/c": "Hay", "/d": "Straw"}
    site = serve({path: f'<p>{text}</p><div class="footer">© Acme, by Initech</div>' for path, text in own.items()})
    page = open_page("--allow-private")
    page.press("More options")
    page.press("Skip the site")
    page.hunt("Acme\nInitech", site.url)
    page.ends("Complete", "1 place")
    assert "Acme teaser" in page.rows(1)[0]
    page.says("notes", "“Initech” has no hit, but is there in a part of the page that was to be skipped")
    assert "©" not in words_of(page.download("save-report"))

    page.press("More", "#extras")
    page["address"].send_keys(f"{site / 'a'}\n")
    page.says("because", "was read whole, and has “Acme”.")


def test_a_long_list_keeps_its_readers_place_and_a_colleagues_ticks(open_page, serve):
    stripes = "".join(f"<p>Stripe {number} of a zebra.</p>" for number in range(150))
    held = Held(1, held=0)
    pages = {"/": links("/z", "/p000"), "/z": stripes}
    site = serve(lambda request: pages.get(request.path) or held(request))
    page = open_page("--allow-private")
    page.hunt("zebra", site.url)
    page.ends("Running", "150 places so far")
    page["more"].click()
    page.rows(150)

    def place(number):
        return page.all("#rows > li")[number]

    def top(row):
        return page.driver.execute_script("return Math.round(arguments[0].getBoundingClientRect().top)", row)

    row = place(120)
    page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", row)
    before = top(row)
    held.release()
    page.ends("Complete", "151 places")
    page.rows(151)
    assert place(121) == row and abs(top(row) - before) <= 1

    def colleague_ticks(row, **body):
        place_id = row.find_element("css selector", "input").get_attribute("id").removeprefix("tick-")
        return page.server.ask("PUT", f"/jobs/{page.job_id}/places/{place_id}", json=body)

    assert colleague_ticks(row, status="done").status == 204
    until(lambda: row.get_attribute("class") == "done")
    late = colleague_ticks(row, status="kept", was="open")
    assert late.status == 409 and "Somebody else has just ticked" in late.json()["detail"]
    page.ends("Complete", "150 of 151 places left")
    assert page.download("save-report").read_text("utf-8").count(">done</strong>") == 1

    page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", row)
    before = top(row)
    page.server.kill()
    row.find_element("css selector", "input").click()
    page.says("row-trouble", "did not answer")
    assert row.get_attribute("class") == "done" and abs(top(row) - before) <= 1


@pytest.mark.long
@pytest.mark.parametrize("typed", ["Acme Corp", '"+44 20 7946 0958"'])
def test_another_spelling_is_a_near_miss_that_one_press_finds(open_page, serve, typed):
    site, page = serve({"/": "<p>AcmeCorp</p><p>Ring (020) 7946-0958</p>"}), open_page("--allow-private")
    page.hunt(typed, site.url)
    page.ends("Complete", "No hit, but a near miss")
    assert not JARGON.search(page["job"].text)
    page.press("Hunt for that too")
    page.ends("Complete", "1 place")


@pytest.mark.long
def test_an_old_name_and_number_are_found_everywhere(open_page, serve):
    home = '<img src="/acme-corp.png"><p>Ring (020) 7946-0958</p>'
    site, page = serve({"/": home, "/acme-corp.png": Answer(status=404)}), open_page("--allow-private")
    page.press("Look everywhere")
    page.press("More options")
    page.press("Ignore spaces")
    page.hunt("Acme Corp\n+44 20 7946 0958", site.url)
    page.ends("Complete", "2 places")
    assert "In an address" in page.rows(2)[0] and "7946-0958" in page.rows(2)[1]
    page.press("More", "#extras")
    assert [page.download(name).suffix for name in ("sarif", "junit")] == [".sarif", ".xml"]
    site.pages["/"] = "Mended"
    page.press("Check these places")
    page.ends("Checked", "All are mended")
    page.press("Change")
    assert page["everywhere"].is_selected() and page.texts("#understood b") == ["Acme Corp", "+44 20 7946 0958"]
