import base64
from pathlib import Path

from tests.command import hunt, longinus
from tests.web_server import Answer

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
PICTURE = Answer(PIXEL, "image/gif")


def sheet(css):
    return Answer(css, "text/css")


def save(seed, *flags):
    result = hunt("zebra", seed, "--state", "s", *flags)
    assert result.summary["pages"]["read"], result.err


def export(*flags, to="out"):
    return longinus("export", "s", to, *flags)


def files(folder="out"):
    """The content of each file, by its path below the host's folder."""
    found = (path for path in Path(folder).glob("*/**/*") if path.is_file())
    return {"/".join(path.parts[2:]): path.read_bytes().decode(errors="replace") for path in found}
