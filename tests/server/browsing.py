"""The page at `/`, as its user works it."""

import csv
from pathlib import Path

import openpyxl
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.remote.file_detector import UselessFileDetector

from tests.servers import until


def table(path):
    if path.suffix == ".csv":
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    names, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [dict(zip(names, row, strict=True)) for row in rows]


class Page:
    """`page["id"]` is that element, once it is shown."""

    def __init__(self, driver, server):
        self.driver, self.server = driver, server
        self._downloads = Path("downloads").absolute()
        driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(self._downloads)}
        )
        driver.get(server.url)

    def __getitem__(self, name):
        return until(lambda: next((each for each in self.all(f"#{name}") if each.is_displayed()), None))

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        """Of the elements that are shown, at one moment."""
        script = (
            "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText)"
        )
        return self.driver.execute_script(script, selector)

    def says(self, name, words):
        self._until(lambda: words in "".join(self.texts(f"#{name}")))

    def rows(self, count):
        self._until(lambda: len(self.texts("#rows > li")) == count)
        return self.texts("#rows > li")

    def type(self, name, text):
        """Over what is there, as by pasting."""
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input', {bubbles: true}))"
        self.driver.execute_script(script, self[name], text)

    def press(self, words, inside="main"):
        """The first button, link or label with these words."""

        def pressed():
            try:
                for each in self.all(f"{inside} :is(button, a, label, summary, option)"):
                    if words in each.text and each.get_attribute("aria-disabled") != "true":
                        each.click()
                        return True
            except StaleElementReferenceException:
                return False

        self._until(pressed)

    def upload(self, path):
        self["upload"]
        self.driver.file_detector = UselessFileDetector()
        self.all("#file")[0].send_keys(str(Path(path).absolute()))

    def hunt(self, words, sites):
        self.type("keywords", words)
        self.type("urls", sites)
        self["start"].click()

    def ends(self, state, headline):
        self._until(lambda: self.texts("#state, #headline") == [headline, state])

    def _until(self, condition):
        try:
            until(condition)
        except AssertionError:
            raise AssertionError(f"It did not happen in time. The page says:\n{self.texts('body')[0]}") from None

    def download(self, name):
        before = set(self._downloads.glob("*"))
        self[name].click()
        return until(
            lambda: next(
                (each for each in set(self._downloads.glob("[!.]*")) - before if each.suffix != ".crdownload"), None
            )
        )

    @property
    def job_id(self):
        return self.driver.current_url.partition("#")[2].partition("/")[0]

    @property
    def fits(self):
        """Whether nothing makes it scroll sideways."""
        return self.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")

    def squeezed(self, selector):
        """The texts that break into lines while their row has room to spare. No font changes the answer."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter(e => e.offsetHeight > 1.5 * parseFloat(getComputedStyle(e).lineHeight))
            .filter(e => e.offsetWidth < e.closest("li").offsetWidth - 1)
            .map(e => e.innerText)"""
        return self.driver.execute_script(script, selector)

    def resize(self, width):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
