"""Real site software from Debian's packages, set up in a temporary folder and served on loopback."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import tempfile
from http.cookiejar import MozillaCookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.servers import free_port, until
from tests.web_server import Answer, Site

OLD = "obsoletum"  # only in earlier versions of pages
SECRET = "secretum"  # only on a page for the administrator
PASSWORD = "a-long-enough-password"
BIRDS = """avocet bittern chough curlew dipper dunlin eider fulmar gannet godwit grebe heron kestrel knot lapwing linnet
merlin osprey ouzel petrel pipit plover puffin redshank rook sanderling scoter shag siskin skua snipe swift teal tern
twite whimbrel wigeon wren""".split()

# PHP's own server runs this first for each request. With FRONT, that script answers every address that is no file.
_FIRST = """<?php
file_put_contents(__DIR__ . '/requests.log', $_SERVER['REQUEST_URI'] . PHP_EOL, FILE_APPEND);
$front = getenv('FRONT');
if (!$front || file_exists($_SERVER['DOCUMENT_ROOT'] . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH))) return false;
$_SERVER = ['SCRIPT_NAME' => $front, 'PHP_SELF' => $front, 'PATH_INFO' => ''] + $_SERVER;
include $_SERVER['DOCUMENT_ROOT'] . $front;
"""


def paragraph(seed, words=70):
    return " ".join(random.Random(str(seed)).choices(BIRDS, k=words)).capitalize() + "."


class Software:
    """A subclass's `build` starts the site, and sets `size`: how many pages a reader would say that it has."""

    needs = ()  # files of the packages
    home = "/"

    def __init__(self, articles):
        self.articles, self.words, self.port = BIRDS[:articles], {}, free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = self.origin + self.home

    @classmethod
    def is_installed(cls):
        return all(map(os.path.exists, cls.needs))

    def __enter__(self):
        with contextlib.ExitStack() as self._stack:
            self.folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="longinus-site-")))
            self.build()
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def word(self, place):
        """A word that the site has only at `place`."""
        return self.words.setdefault(place, f"verbum{chr(97 + len(self.words))}x")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, *command, **environment):
        done = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, cwd=self.folder, env=os.environ | environment
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self, *command, **environment):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(
            list(map(str, command)), cwd=self.folder, env=os.environ | environment, start_new_session=True, **quiet
        )
        self._stack.callback(self.stop, process)
        return process

    def stop(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def serve_php(self, root, **environment):
        options = ("-dopcache.enable_cli=1", "-dallow_url_fopen=0", f"-dsession.save_path={self.folder}")
        self.write("requests.log", "")
        server = ("php", *options, "-S", f"127.0.0.1:{self.port}", "-t", root, self.write("first.php", _FIRST))
        self.start(*server, PHP_CLI_SERVER_WORKERS="4", **environment)
        self.await_port()

    def await_port(self):
        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        until(listens)

    def serve_cgi(self, program, static, **environment):
        """`program` answers every address but those of the files in the folder `static`."""

        def answer(request):
            with (self.folder / "requests.log").open("a") as log:
                print(request.path, file=log)
            path, _, query = request.path.partition("?")
            if (file := Path(static + path)).is_file() and file.suffix != ".cgi":
                return Answer(file.read_bytes(), {".css": "text/css", ".js": "text/javascript"}.get(file.suffix))
            if not path.startswith(self.home):
                return Answer(status=404)
            script = self.home.removesuffix("/")
            cgi = {"SCRIPT_NAME": script, "PATH_INFO": path.removeprefix(script), "QUERY_STRING": query}
            cgi |= {"REQUEST_METHOD": "GET", "REQUEST_URI": request.path, "HTTP_HOST": request.headers["Host"]}
            reply = subprocess.run([program], capture_output=True, env=cgi | environment).stdout
            head, _, body = reply.partition(b"\r\n\r\n" if b"\r\n" in reply[:200] else b"\n\n")
            headers = {
                name.title(): value for name, value in (line.split(": ", 1) for line in head.decode().splitlines())
            }
            return Answer(body, status=int(headers.pop("Status", "200")[:3]), headers=headers)

        self._stack.callback(Site(answer, port=self.port).close)

    def requests(self):
        return (self.folder / "requests.log").read_text().splitlines()

    def cookies(self):
        """Signs in as the administrator through the site's own form, and gives the file of cookies."""
        jar = MozillaCookieJar(self.folder / "cookies.txt")
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(jar))

        def fetch(path, **form):
            with opener.open(self.origin + path, urlencode(form).encode() or None) as reply:
                return reply.read().decode()

        self.sign_in(fetch)
        jar.save(ignore_discard=True)
        return jar.filename
