"""What a report does in a real browser."""

import base64

import pypdfium2
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from longinus.browser.launch import Browser
from longinus.model import Row
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.settings import Settings
from tests.report.hunts import SITE, MadeUp, large
from tests.web_server import Answer, html

PAGES = ".hits h3"


@pytest.fixture(scope="module")
def driver():
    browser = Browser()
    try:
        browser.launch(Settings(), ("--proxy-server=127.0.0.1:0",))  # loopback is never proxied, and nothing else works
        yield browser.driver
    finally:
        browser.close()


def devtools(driver, command, **parameters):
    return driver.execute("executeCdpCommand", {"cmd": command, "params": parameters})["value"]


def shown(driver, selector):
    script = (
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.textContent)"
    )
    return driver.execute_script(script, selector)


def press(driver, *keys):
    ActionChains(driver).send_keys(*keys).perform()


def zoo():
    made = MadeUp("zebra", "okapi")
    made.page("cafe", "a «zebra» at the Café", "© «Zebra» Ltd", title="Eating")
    made.hit(made.page("park", "a «zebra» on grass", "© «Zebra» Ltd", parent_id=1), "shy «okapi»", keyword=1)
    made.page("legal", "© «Zebra» Ltd")
    return made


def test_what_pages_say_stays_text(driver, serve):
    site = serve({})
    attack = f"""'"></title></script></a><!--<img src="{site.url}" onerror="window.owned=1"><script>owned=1</script>"""
    made = MadeUp(attack)
    urls = ["javascript:owned=1", " javascript:owned=1//http://", "data:text/html,x", SITE + attack]
    for number, url in enumerate(urls):
        made.page(url, f"{attack}«{attack}»{number}", f"«{attack}»", title=attack, parent_id=number or None)
    made.page("javascript:2", state="unread", reason="network", detail=attack, parent_id=1)
    made.database.execute("UPDATE seeds SET tag = ?", (attack,))
    gone = Row("gone", {"url": urls[0], "keyword": attack, "title": attack, "snippets": [attack]})
    table = made.report(*(Row("seed", {attack: url}) for url in urls), columns=[attack], output="table.html")
    for path in (table, made.report(gone, unless=attack)):
        driver.get(path.as_uri())
        assert driver.execute_script("return [window.owned, document.images.length, document.scripts.length]") == [
            None,
            0,
            1,
        ]
        assert set(driver.execute_script("return [...document.links].map(a => a.protocol)")) <= {"http:", "file:"}
        assert attack in driver.title
    assert shown(driver, "#gone h3") == [attack]
    assert shown(driver, f"{PAGES}, #results mark") == [attack] * 13
    assert site.requests == []


def test_the_policy_stops_what_escaping_might_miss(driver, serve):
    site, path = serve({}), zoo().report()
    planted = f'<script>window.owned=1</script><img src="{site.url}" onerror="window.owned=1"></body>'
    path.write_text(path.read_text("utf-8").replace("</body>", planted), "utf-8")
    driver.get(path.as_uri())
    assert (driver.execute_script("return window.owned"), site.requests) == (None, [])


def test_the_filter_by_keyboard(driver):
    driver.get(zoo().report().as_uri())
    press(driver, "/", "THE cafe")
    assert shown(driver, f"{PAGES}, #status") == ["1 of 4 match “THE cafe”", "Eating"]
    assert len(shown(driver, "section.group")) == 1
    press(driver, Keys.TAB)
    assert driver.switch_to.active_element.text == "a zebra at the Café"
    press(driver, "/", "/legal")
    assert shown(driver, ".passage") == ["© Zebra Ltd"]
    driver.find_element("css selector", "[aria-controls=pages]").send_keys(Keys.ENTER)
    assert shown(driver, f"{PAGES}, [aria-pressed=true]") == ["Pages", "legal"]
    press(driver, "/", "/legalx")
    assert shown(driver, "section.group, #status") == ["0 of 4 match “/legalx”"]
    press(driver, Keys.ESCAPE)
    assert shown(driver, PAGES) == ["Eating", "park", "legal", "park"]
    driver.find_element("css selector", "#keywords a").send_keys(Keys.ENTER)
    driver.find_element("css selector", ".place summary").send_keys(Keys.ENTER)
    assert shown(driver, ".place details a") == [SITE + "legal", SITE + "park"]


@pytest.mark.parametrize("typed", ["o'brien's", "O’Brien’s", '"well-known"'])
def test_the_filter_takes_any_apostrophe_quote_or_dash(driver, typed):
    made = MadeUp()
    made.page("curly", "O’Brien’s “well‑known” «zebra»")
    made.page("straight", "O'Brien's \"well-known\" «zebra»")
    made.page("other", "OBriens well known «zebra»")
    driver.get(made.report().as_uri())
    press(driver, "/", typed)
    assert shown(driver, PAGES) == ["curly", "straight"]


def test_a_table_is_filtered_too(driver):
    rows = [Row("page", {"Title": f"t{number}x", "URL": SITE}) for number in range(300)]
    driver.get(zoo().report(*rows, columns=["Title", "URL"]).as_uri())
    assert (len(shown(driver, "tbody tr")), shown(driver, ".more")) == (200, ["Show 100 more"])
    press(driver, "/", "t299x")
    assert shown(driver, "td, .more") == ["t299x", SITE]


@pytest.mark.parametrize(
    ("path", "keyword", "sentence"),
    [
        ("", "zebra", "Tom & Jerry's well-known zebra, 100% “real” - see #1"),
        ("", "vacuum", "so " * 40 + "the autovacuuming daemon runs " + "on and " * 20),
        ("", "a-b, c&d", "a-b, c&d"),
        ("#/route", "zebra", "a zebra on a route"),
        ("", "斑马", "很久以前" * 20 + "，草原上有一匹斑马在吃草，" + "后来走了" * 20),
    ],
)
def test_a_passage_opens_the_page_at_its_place(driver, serve, path, keyword, sentence):
    gap = '<div style="height: 4000px"></div>'
    site = serve({"/": Answer(html(f'<p>{keyword} comes early</p>{gap}<p id="it">{sentence}</p>{gap}'))})
    if sentence == keyword:
        site.pages = {"/": f'{gap}<p id="it">{sentence}</p>{gap}'}
    (match,), _ = Matcher([Keyword(keyword)], Settings()).search(sentence)
    snippet, (start, end) = match.snippets[0], match.marks[0][:2]
    made = MadeUp(keyword)
    made.page(site.url + path, f"{snippet[:start]}«{snippet[start:end]}»{snippet[end:]}")
    driver.get(made.report().as_uri())
    report, wait = driver.current_window_handle, WebDriverWait(driver, 30, 0.05)
    driver.find_element("css selector", ".passage").send_keys(Keys.ENTER)
    (opened,) = wait.until(lambda _: set(driver.window_handles) - {report})
    driver.switch_to.window(opened)
    try:
        in_view = "const top = window.it?.getBoundingClientRect().top; return top >= 0 && top < innerHeight"
        wait.until(lambda _: driver.execute_script(in_view))
        assert driver.execute_script("return [location.hash, opener]") == [path, None]
    finally:
        driver.close()
        driver.switch_to.window(report)


def test_both_themes_are_easy_to_read(driver):
    def light(colour):
        parts = [int(part) / 255 for part in colour.partition("(")[2].rstrip(")").split(",")[:3]]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    def colour(selector, name):
        return light(driver.find_element("css selector", selector).value_of_css_property(name))

    driver.get(zoo().report().as_uri())
    for theme in ("dark", "light"):
        devtools(driver, "Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])
        assert (colour("body", "background-color") > 0.5) == (theme == "light")
        pairs = [(each, ".card") for each in (".passage", ".url", "h3 a")] + [("mark", "mark"), (".badge", ".badge")]
        for ink, paper in pairs:
            darker, lighter = sorted((colour(ink, "color"), colour(paper, "background-color")))
            assert lighter / darker >= 4.5, (theme, ink)


def test_paper_has_what_the_screen_folds_away(driver):
    driver.get(large(60).report().as_uri())
    assert len(shown(driver, PAGES)) == 50
    pdf = pypdfium2.PdfDocument(base64.b64decode(devtools(driver, "Page.printToPDF")["data"]))
    printed = "".join(page.get_textpage().get_text_range() for page in pdf)
    pdf.close()
    assert printed.count("Animal no") == 122
    assert "Show " not in printed


def test_all_is_there_without_scripts(driver):
    devtools(driver, "Emulation.setScriptExecutionDisabled", value=True)
    try:
        driver.get(large(60).report().as_uri())
        assert (len(shown(driver, PAGES)), shown(driver, "#filter")) == (122 + 60, [])
    finally:
        devtools(driver, "Emulation.setScriptExecutionDisabled", value=False)


@pytest.mark.long
def test_20000_hits(driver):
    driver.get(large(20_000, ["first"]).report().as_uri())
    assert shown(driver, "#verdict h2") == ["20,002 passages 20,000 hits on 10,000 pages"]
    assert shown(driver, ".place summary") == ["site-wide Also on 9,999 other pages"] * 2
    assert len(shown(driver, PAGES)) == 50
    driver.find_element("css selector", "#keyword-0 > .more").send_keys(Keys.ENTER)
    assert len(shown(driver, PAGES)) == 250
    assert driver.switch_to.active_element.tag_name == "li"
    press(driver, "/", "no9999x okapi first")
    assert shown(driver, f"{PAGES}, #status") == ["1 of 20,002 match “no9999x okapi first”", "Animal no9999x"]
