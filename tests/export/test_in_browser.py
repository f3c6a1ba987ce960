from contextlib import closing
from pathlib import Path

from selenium.webdriver.support.wait import WebDriverWait

from longinus.browser.launch import Browser
from longinus.settings import Settings
from tests.export.exporting import PICTURE, export, save, sheet
from tests.web_server import Answer, html, moved, scripted

SHADOW = """host.attachShadow({mode: "open"}).innerHTML = '<a href="/old#end">on</a>'"""


def test_the_mirror_browses_from_disk_with_the_server_stopped(serve):
    head = '<base href="/deep/"><link rel="stylesheet" href="one.css" crossorigin>'
    body = '<img src="p?size=1" onload="window.ran = 1"><div id="host"></div><iframe src="/frame"></iframe>'
    site = serve(
        {
            "/": Answer(html(scripted(f"show(); window.ran = 1; {SHADOW}", body), "Home", head)),
            "/deep/one.css": sheet("@import '../two.css';"),
            "/two.css": sheet("p { color: rgb(1, 2, 3) }"),
            "/deep/p": PICTURE,
            "/frame": scripted("show()", word="framed"),
            "/old": moved("/caf%C3%A9/"),
            "/caf%C3%A9/": Answer(html("да", "Last", '<meta charset="koi8-r">').encode("koi8-r"), "text/html"),
        }
    )
    save(site.url, "--keep-html")
    assert export("--assets").err == "Wrote 2 pages and 3 assets to out. Open out/index.html\n"
    site.close()
    moved_mirror = Path("out").rename("somewhere else").absolute()
    with closing(Browser()) as browser:
        browser.launch(Settings())
        driver = browser.driver

        def run(script):
            return driver.execute_script(f"return {script}")

        def arrive_at(title):
            WebDriverWait(driver, 60).until(
                lambda _: [title, "complete"] == run("[document.title, document.readyState]")
            )

        driver.get((moved_mirror / "index.html").as_uri())
        driver.find_element("link text", "Home").click()
        arrive_at("Home")
        assert run("[...document.querySelectorAll('p')].map((p) => p.textContent)") == ["zebra"]
        assert run("getComputedStyle(document.querySelector('p')).color") == "rgb(1, 2, 3)"
        assert run("[document.images[0].naturalWidth, document.scripts.length, window.ran]") == [1, 0, None]
        driver.switch_to.frame(0)
        assert run("document.body.innerText").strip() == "framed"
        driver.switch_to.default_content()
        run("host.shadowRoot.querySelector('a')").click()
        arrive_at("Last")
        assert run("[document.body.innerText, location.protocol, location.hash]") == ["да", "file:", "#end"]
