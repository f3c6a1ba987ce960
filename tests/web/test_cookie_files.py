import json
import pickle
import traceback
from dataclasses import replace

import pytest

from longinus.web.cookie_files import SignIn, load_cookies, storage_state
from longinus.web.cookies import Cookie

LATER = 4102444800
EXPECTED = [
    Cookie("sid", "sécret=1 2", "shop.test", "/", False, True, True, None, LATER),
    Cookie("empty", "", "www.shop.test", "/cart"),
]
LINES = (
    f"#HttpOnly_.shop.test\tTRUE\t/\tTRUE\t{LATER}\tsid\tsécret=1 2\nwww.shop.test\tFALSE\t/cart\tFALSE\t0\tempty\t\n"
)
SID = {"name": "sid", "value": "sécret=1 2", "domain": ".shop.test", "path": "/", "secure": True, "httpOnly": True}
EMPTY = {"name": "empty", "value": "", "domain": "www.shop.test", "path": "/cart", "secure": False, "httpOnly": False}
EXTENSION = [
    SID | {"hostOnly": False, "expirationDate": LATER, "session": False, "sameSite": None, "storeId": None},
    EMPTY | {"hostOnly": True, "session": True, "sameSite": "unspecified", "id": 2},
]
FILES = {
    "cookies.txt": "# Netscape HTTP Cookie File\n# a comment\n\n" + LINES,
    "no header": LINES,
    "pasted": LINES.replace("\t", "    "),
    "trimmed": LINES.rstrip(),
    "twice": LINES + "\ufeff" + LINES,
    "extension": json.dumps(EXTENSION, indent=2, ensure_ascii=False),
    "commented": "// Exported\n" + json.dumps(EXTENSION),
    "fenced": f"```json\n{json.dumps(EXTENSION)}\n```\n",
    "selenium": json.dumps([SID | {"expiry": LATER}, EMPTY]),
    "playwright": json.dumps({"cookies": [SID | {"expires": LATER}, EMPTY | {"expires": -1}], "origins": []}),
}


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "jar.txt"
        content = json.dumps(content) if isinstance(content, list | dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_cookies(path)

    return load


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_format(load, kind, encoding, newline):
    assert load(FILES[kind].replace("\n", newline).encode(encoding, "ignore")) == SignIn(EXPECTED, {})


def test_the_warning_of_another_encoding_quotes_nothing(load, caplog):
    load(LINES.encode("cp1252"))
    assert "not UTF-8" in caplog.text and "cret" not in caplog.text


def test_a_saved_sign_in_is_read_as_it_was(load):
    cookies = [replace(cookie, same_site="Strict") for cookie in EXPECTED]
    saved = SignIn(cookies, {"https://shop.test": {"a": "é\n"}}, {"https://sso.test": {"b": ""}})
    assert load(storage_state(saved)) == saved


def test_storage_outlasts_the_cookies(load, caplog):
    saved = SignIn([replace(EXPECTED[0], expires=5)], {}, {"https://shop.test": {"token": "secret"}})
    assert load(storage_state(saved)) == replace(saved, cookies=[])
    assert "only its storage is used" in caplog.text


def test_local_storage_alone_is_a_sign_in(load):
    origins = [{"origin": "https://shop.test", "localStorage": [{"name": "token", "value": "secret"}]}]
    found = load({"cookies": [], "origins": origins})
    assert found == SignIn([], {"https://shop.test": {"token": "secret"}})
    assert "secret" not in repr(found)


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ({"sameSite": "no_restriction"}, {"same_site": "None"}),
        ({"name": " k ", "value": " v\n"}, {"name": "k", "value": "v"}),
        ({"sameSite": "lax"}, {"same_site": "Lax"}),
        ({"expires": LATER * 1000}, {"expires": LATER}),
        ({"expires": (LATER + 11644473600) * 10**6}, {"expires": LATER}),
        ({"expires": "2100-01-01T00:00:00.000Z"}, {"expires": LATER}),
        ({"domain": ".localhost:8000"}, {"domain": "localhost", "host_only": True}),
        ({"domain": ".127.0.0.1"}, {"domain": "127.0.0.1", "host_only": True}),
        ({"domain": "[::1]"}, {"domain": "::1"}),
        ({"domain": ".Bücher.test"}, {"domain": "xn--bcher-kva.test", "host_only": False}),
        ({"domain": None, "url": "https://shop.test/"}, {"domain": "shop.test", "host_only": True}),
        ({"name": "__Host-sid"}, {"host_only": True}),
    ],
)
def test_spellings(load, given, read):
    (cookie,) = load([SID | given]).cookies
    assert {name: getattr(cookie, name) for name in read} == read


def test_expired_and_odd_cookies_are_left_out(load, caplog):
    assert load([SID | {"expiry": 5}, SID | {"value": "secret\r\nX: y"}, EMPTY]).cookies == EXPECTED[1:]
    assert "cookie 2" in caplog.text and "secret" not in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no cookies"),
        ("# Netscape HTTP Cookie File\n", "no cookies"),
        ([], "no cookies"),
        ("a.test\tFALSE\t/\tFALSE\t5\tk\tsecret", "has expired. Sign in again"),
        (LINES + "a.test\tk\tsecret", "line 3 is not 7 fields"),
        ("\r\na.test\tFALSE\t/\tFALSE\tsecret\tk\tv", "line 2 has an expiry"),
        ("a.test\tFALSE\t/\tsecret\t0\tk\tv", "line 1 has something else where TRUE"),
        ("sid=secret; b=2", "line 1 looks like a Cookie header"),
        ('[\n{"value": secret}]', "line 2, column 11"),
        ({"sid": "secret"}, "not a list of cookies"),
        ([EMPTY, {"name": "k", "value": "secret"}], "cookie 2 needs a domain"),
        ([SID | {"value": ["secret"]}], 'cookie 1 has no text for its "value"'),
        ([SID | {"value": "secret;"}], "cookie 1: too long"),
        (["secret"], "cookie 1 is not an object"),
        ({"origins": ["secret"]}, "origins"),
        (pickle.dumps(["secret"]), "json.dump"),
        (b"SQLite format 3\0secret", "database"),
        (b"PK\3\4\0\0secret", "not text"),
    ],
)
def test_what_is_refused(load, content, message):
    with pytest.raises(ValueError, match=r"jar\.txt") as caught:
        load(content)
    assert message in str(caught.value)
    assert "secret" not in "".join(traceback.format_exception(caught.value))


def test_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match=r"nothing\.txt: No such file"):
        load_cookies(tmp_path / "nothing.txt")
