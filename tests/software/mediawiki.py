"""MediaWiki on SQLite."""

import re
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from xml.sax.saxutils import escape

from tests.software.base import OLD, PASSWORD, SECRET, Software, paragraph

_ROOT = "/usr/share/mediawiki"
_MORE_SETTINGS = f"""
$wgCategoryPagingLimit = 3;
$wgJobRunRate = 0;
$wgPingback = false;
$wgCacheDirectory = __DIR__ . '/cache';
$wgHooks['SiteNoticeAfter'][] = function (&$notice, $skin) {{
    $notice .= $skin->getUser()->isRegistered() ? '{SECRET}' : '';
}};
"""


class MediaWiki(Software):
    name = "MediaWiki"
    needs = (_ROOT, "/usr/bin/php")
    language, skin = "en", "Vector"

    def _pages(self):
        first, *_, last = birds = [bird.title() for bird in self.articles]
        pages = {bird: f"{paragraph(bird)}\n== Song ==\n{paragraph([bird])}\n[[Category:Birds]] " for bird in birds}
        pages[first] += f"[[Unwritten]] [[Moved]] {self.word('an article')}"
        pages[last] += self.word("the last page of a category")
        return pages | {
            "Start": f"{paragraph('start')} [[{first}]] [[:Category:Birds]]",
            "Category:Birds": paragraph("birds"),
            "Moved": "#REDIRECT [[History]]",
            "History": self.word("an article that is named History"),
            f"Talk:{first}": f"__NOINDEX__ {self.word('a talk page that says noindex')}",
            "Orphan": self.word("an article that nothing links to"),
            "Help:Orphan": self.word("a help page that nothing links to"),
        }

    def build(self):
        settings = self.folder / "LocalSettings.php"

        def maintain(script, *arguments):
            self.run("php", f"{_ROOT}/maintenance/{script}.php", *arguments, MW_CONFIG_FILE=str(settings))

        where = f"--confpath={self.folder} --dbpath={self.folder}/data --server={self.origin} --scriptpath="
        kind = f"--dbtype=sqlite --dbname=wiki --lang={self.language} --skins={self.skin} --pass={PASSWORD}"
        maintain("install", *where.split(), *kind.split(), "Birds", "Warden")
        settings.write_text(settings.read_text() + _MORE_SETTINGS)
        pages = self._pages()
        self.size = len(pages) + (len(self.articles) - 1) // 3
        dump = "".join(
            f"<page><title>{title}</title>{_revision(1, 'Warden', OLD)}{_revision(2, 'Visitor', text)}</page>"
            for title, text in pages.items()
        )
        dump += f"<page><title>MediaWiki:Mainpage</title>{_revision(1, 'Warden', 'Start')}</page>"
        maintain("importDump", self.write("dump.xml", f'<mediawiki version="0.11">{dump}</mediawiki>'))
        maintain("rebuildrecentchanges")
        maintain("runJobs")
        self.serve_php(_ROOT, MW_CONFIG_FILE=str(settings))

    def sign_in(self, fetch):
        token = re.search(r'"logintoken":"(\w+)', fetch("/api.php?action=query&meta=tokens&type=login&format=json"))[1]
        fetch("/api.php", action="login", lgname="Warden", lgpassword=PASSWORD, lgtoken=token + "+\\")

    def content(self):
        tables = "page revision logging recentchanges watchlist page_restrictions user_groups".split()
        with closing(sqlite3.connect(self.folder / "data/wiki.sqlite")) as wiki:
            return [wiki.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def _revision(day, author, text):
    by = f"<contributor><username>{author}</username></contributor>"
    when = date.today() - timedelta(3 - day)
    return f"<revision><timestamp>{when}T00:00:00Z</timestamp>{by}<text>{escape(text)}</text></revision>"
