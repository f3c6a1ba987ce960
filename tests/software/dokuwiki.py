"""DokuWiki, which keeps its pages in files."""

import hashlib
import json
import shutil
import time

from tests.software.base import OLD, PASSWORD, SECRET, Software, paragraph

_SAVE = """<?php
const DOKU_INC = __DIR__ . '/site/', NOSESSION = true;
require DOKU_INC . 'inc/init.php';
$pages = json_decode(file_get_contents('pages.json'), true);
foreach ($pages as $id => $text) saveWikiText($id, $argv[1] ?? $text, 'Tidied');
"""


class DokuWiki(Software):
    name = "DokuWiki"
    needs = ("/usr/share/dokuwiki", "/usr/bin/php")
    language, rewrite = "en", 0

    def build(self):
        root = self.folder / "site"
        shutil.copytree(self.needs[0], root, ignore=shutil.ignore_patterns("preload.php"))
        shutil.copytree("/etc/dokuwiki", root / "conf", ignore=shutil.ignore_patterns("*.auth.php", "local.php"))
        for name in "pages attic media media_attic media_meta meta cache locks index tmp log".split():
            (root / "data" / name).mkdir(parents=True)
        settings = {"savedir": root / "data", "useacl": 1, "superuser": "warden", "updatecheck": 0}
        settings |= {"lang": self.language, "userewrite": self.rewrite}
        self.write("site/conf/local.php", "<?php " + "".join(f"$conf['{k}'] = '{v}';" for k, v in settings.items()))
        self.write("site/conf/acl.auth.php", "* @ALL 1\nrota @ALL 0\n")
        self.write(
            "site/conf/users.auth.php", f"warden:{hashlib.md5(PASSWORD.encode()).hexdigest()}:W:w@birds.test:user\n"
        )
        pages = {f"birds:{bird}": f"====== {bird} ======\n{paragraph(bird)} [[unwritten]] " for bird in self.articles}
        pages[f"birds:{self.articles[0]}"] += self.word("an article")
        pages |= {
            "start": " ".join(f"[[{name}]]" for name in (*pages, "history")),
            "history": self.word("a page that is named history"),
            "notes:old:orphan": self.word("a page that only the index links to"),
            "rota": SECRET,
        }
        self.size = len(pages) + 3  # the index, with each of its three folders open, less the private page
        self.write("pages.json", json.dumps(pages))
        self.run("php", self.write("save.php", _SAVE), OLD)
        time.sleep(1.1)  # a revision is named by its second
        self.run("php", "save.php")
        self.serve_php(root)

    def sign_in(self, fetch):
        fetch("/doku.php", do="login", u="warden", p=PASSWORD)

    def content(self):
        data = self.folder / "site/data"
        return {path: path.read_bytes() for name in ("pages", "attic", "locks") for path in (data / name).rglob("*.*")}
