"""The guide's job for an old name or number, on a real WordPress."""

import openpyxl

from tests.command import longinus, path_of
from tests.conftest import do_without
from tests.extract import documents
from tests.guide import job
from tests.software.base import paragraph
from tests.software.wordpress import WordPress

STYLES = "/wp-content/themes/twentytwentyone/style.css"
REPORT = "/wp-content/report.docx"
POSTS = {
    "history": "<p>Acme Corp began in a shed.</p>",
    "team": '<img src="/wp-content/acme-corp-team.png" alt="Us">',
    "shop": '<script type="application/ld+json">{"@type": "Store", "name": "Acme Corp Shop"}</script>',
    "letter": '<form method="post" action="/lists/AcmeCorp"><input name="email"></form>',
    "call": '<a href="tel:+442079460958">Ring us</a>',
    "visit": "<p>Ask on (020) 7946-0958.</p>",
    "reports": f'<a href="{REPORT}">Our report</a>',
}
MENDED = {"Acme Corp": "Globex", "acme-corp": "globex", "AcmeCorp": "Globex", "0958": "0100"}


class Rebranded(WordPress):
    def _posts(self):
        contents = {title: f"<p>{paragraph(title)}</p>{more}" for title, more in POSTS.items()}
        return [{"post_title": title, "post_content": text, "first": text} for title, text in contents.items()]

    def name_in_files(self, name):
        properties = {"docProps/app.xml": f"<Properties><Company>{name}</Company></Properties>"}
        (self.folder / f"site{REPORT}").write_bytes(documents.docx(documents.paragraph("Figures"), parts=properties))
        self.write(f"site{STYLES}", f"/* Theme Name: {name} */")

    def mend_posts(self):
        updates = [f"UPDATE wp_posts SET post_content = replace(post_content, '{a}', '{b}')" for a, b in MENDED.items()]
        self.run("mariadb", "--no-defaults", "--socket", self.folder / "socket", "wp", "-e", ";".join(updates))


def rows(workbook, column):
    names, *lines = openpyxl.load_workbook(workbook).worksheets[0].values
    return {(path_of(line[names.index("url")]), line[names.index(column)]) for line in lines}


def test_an_old_name_and_number_are_found_everywhere_and_then_seen_to_be_mended():
    if not WordPress.is_installed():
        do_without(WordPress.name)
    with Rebranded(articles=0) as site:
        hunt, _, recheck = job("Remove an old name or number", {"localhost:8765": site.url})
        site.name_in_files("Acme Corp")
        result = longinus(*hunt)
        assert result.status == 0 and "Complete." in result.err, result.err
        places = {"history": "text", "team": "links", "shop": "attrs", "letter": "links", "call": "links"}
        in_posts = {(f"/{post}/", place) for post, place in (places | {"visit": "text"}).items()}
        found = {(path.partition("?")[0], place) for path, place in rows("to-do.xlsx", "found_in")}
        assert found == {*in_posts, (REPORT, "attrs"), (STYLES, "data")}

        site.mend_posts()
        assert longinus(*recheck).status == 1
        left = {path.partition("?")[0] for path, status in rows("left.xlsx", "status") if status != "mended"}
        assert left == {REPORT, STYLES}

        site.name_in_files("Globex")
        result = longinus(*recheck)
        assert result.status == 0, result.err
        assert {status for _, status in rows("left.xlsx", "status")} == {"mended"}
