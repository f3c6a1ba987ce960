"""Gitea, with two tiny repositories. Debian has no package of it, but conda-forge has."""

import base64
import getpass
import json
import os
import shutil
from urllib.request import ProxyHandler, Request, build_opener

from tests.extract.documents import lines, pdf
from tests.software.base import OLD, PASSWORD, Software, paragraph

_SETTINGS = """RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
DISABLE_GIT_HOOKS = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Info
logger.access.MODE = access
ACCESS_LOG_TEMPLATE = {{{{.Ctx.Req.URL.RequestURI}}}}
[log.access]
MODE = file
FILE_NAME = {folder}/requests.log
"""


class Gitea(Software):
    name = "Gitea"
    needs = (shutil.which("gitea") or "gitea",)

    def build(self):
        is_root = os.getuid() == 0  # as whom it does not run
        user = "nobody" if is_root else getpass.getuser()
        settings = self.write("app.ini", _SETTINGS.format(user=user, folder=self.folder, port=self.port))
        gitea = [self.needs[0], "--config", settings]
        if is_root:
            self.run("chown", "-R", user, ".")
            gitea = ["setpriv", "--reuid", user, "--regid", "nogroup", "--clear-groups", *gitea]
        home = {"HOME": str(self.folder), "USER": user}
        account = ("--username", "warden", "--password", PASSWORD, "--email", "warden@birds.test")
        self.run(*gitea, "migrate", **home)
        self.run(*gitea, "admin", "user", "create", "--admin", *account, **home)
        self.start(*gitea, "web", **home)
        self.await_port()
        for repository in ("birds", "archive"):
            self.fill(repository)
        self.size = 2 * (len(self.articles) + 30) + 12  # each repository's files, issue, wiki and tabs, and the site's

    def fill(self, name):
        self.api("user/repos", name=name, default_branch="main")
        root = f"repos/warden/{name}"
        files = {f"notes/{bird}.txt": paragraph(name + bird).encode() for bird in self.articles}
        files["notes/history.txt"] = self.word(f"a file of {name}").encode()
        files["report.pdf"] = pdf(lines(self.word(f"a PDF in {name}")))
        old = dict.fromkeys(files, OLD.encode()) | {"report.pdf": pdf(lines(OLD))}
        for operation, contents in (("create", old), ("upload", files)):
            changes = [{"operation": operation, "path": path, "content": _base64(contents[path])} for path in files]
            self.api(f"{root}/contents", files=changes, message="Tidy the notes")
        self.api(f"{root}/issues", title="A count is wrong", body=paragraph(name))
        self.api(f"{root}/issues/1/comments", body=self.word(f"a comment on an issue of {name}"))
        self.api(f"{root}/wiki/new", title="Home", content_base64=_base64(paragraph(root).encode()))
        self.api(f"{root}/wiki/new", title="Hides", content_base64=_base64(OLD.encode()))
        word = self.word(f"the wiki of {name}")
        self.api(f"{root}/wiki/page/Hides", "PATCH", title="Hides", content_base64=_base64(word.encode()))

    def api(self, path, method="POST", **body):
        headers = {
            "Content-Type": "application/json",
            "Authorization": f"Basic {_base64(f'warden:{PASSWORD}'.encode())}",
        }
        request = Request(f"{self.origin}/api/v1/{path}", json.dumps(body).encode(), headers, method=method)
        build_opener(ProxyHandler({})).open(request).close()


def _base64(data):
    return base64.b64encode(data).decode()
