import inspect
import subprocess
import sys
import textwrap
import types
from urllib.parse import urlsplit

import pytest

from longinus.store.code import Unsaveable, freeze, thaw

PRELUDE = "import dataclasses, datetime, enum, functools, os.path, pathlib, re, typing\n"


def script(source):
    """The `f` of a program that is run as a script."""
    namespace = {"__name__": "__main__"}
    exec(PRELUDE + textwrap.dedent(source), namespace)
    return namespace["f"]


def python(source, folder):
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(source)], cwd=folder, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.strip()


@pytest.fixture
def library(tmp_path, monkeypatch):
    (tmp_path / "my_library.py").write_text(
        textwrap.dedent("""
        import dataclasses
        seen = []
        def note(x): seen.append(x)
        class Stateless:
            def __call__(self, x): return x * 2
        class Counter:
            def __init__(self): self.n = 0
            def __call__(self, x): self.n += 1
        @dataclasses.dataclass(frozen=True)
        class Prefix:
            text: object
            def __call__(self, x): return self.text + x
        """)
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("my_library")
    sys.modules.pop("my_library", None)


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("f = lambda x: x + '!'", "ab!"),
        ("f = re.compile('b').findall", ["b"]),
        ("f = str.upper", "AB"),
        ("f = frozenset({'ab'}).__contains__", True),
        ("f = functools.partial(lambda a, x, *, c: a + x + c, '<', c='>')", "<ab>"),
        ("def g(n): return lambda x, k=2, *, j=3: x * (n + j - k)\nf = g(1)", "abab"),
        ("A = (1, (pathlib.PurePosixPath('p'), re.I))\ndef f(x): return [str(A[1][0] / c) for c in x]", ["p/a", "p/b"]),
        ("D = datetime.datetime(2020, 1, 2, tzinfo=datetime.timezone.utc)\nf = lambda x: D.day", 2),
        ("from random import choice, random\nf = lambda x: choice([x]) if random() < 2 else 0", "ab"),
        ("def f(x): return f.tag\nf.tag = 7", 7),
        ("def g(x, n): return f(x[1:]) + n if x else 0\nf = functools.partial(g, n=2)", 4),
        ("K = 3\ndef f(x):\n class C: k = K\n return C.k", 3),
        ("upper = []\nf = lambda x: x.upper()", "AB"),
        ("def f(x):\n n = 0\n def g():\n  nonlocal n\n  n += 1\n g()\n return n", 1),
        ("def g(x, y=1): return x\n@functools.wraps(g)\ndef f(*a): return g(*a)", "ab"),
        ("def f(x: list[str] | None, y: typing.Optional[int] = 1) -> typing.Any: return y", 1),
        ("import my_library\nf = my_library.Stateless()", "abab"),
        ("from my_library import Prefix\np = Prefix('>')\nf = lambda x: p(x) + Prefix('<')(x)", ">ab<ab"),
    ],
)
def test_a_copy_does_the_same(library, source, result):
    original = script(source)
    copy = thaw(freeze(thaw(freeze(original))))
    assert copy("ab") == result
    if inspect.isfunction(original):
        assert inspect.signature(copy) == inspect.signature(original)


def test_an_annotation_never_prevents_a_save():
    copy = thaw(freeze(script("class Mine: pass\ndef f(hit: Mine): pass")))
    assert copy.__annotations__ == {"hit": "__main__.Mine"}


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("f = [].append", "it is a method of a list"),
        ("found = []\ndef f(x): found.append(x)", "f uses `found`, which is a list"),
        ("seen = set()\ndef g(): return [lambda: seen]\ndef f(x): g()", "g uses `seen`, which is a set"),
        ("f = (lambda d: lambda x: d)({})", "`d`, which is a dict"),
        ("def f(x, found=[]): pass", "a tuple with a list"),
        ("def f(x, *, found=[]): pass", "`found`, which is a list"),
        ("def f(x): pass\nf.found = []", "`found`, which is a list"),
        ("f = functools.partial(print, end=bytearray())", "a partial with a bytearray"),
        ("n = 0\ndef f(x):\n global n\n n += 1", "assigns to `n`"),
        ("def g(n):\n def f(x):\n  nonlocal n\n  n += 1\n return f\nf = g(0)", "assigns to `n`"),
        ("f = lambda x: later", "`later`, which is not defined"),
        ("f = lambda x: globals()['y']", "calls globals"),
        ("import __main__\nf = lambda x: __main__.y", "the module __main__"),
        ("class Mine: pass\nf = lambda x: Mine()", "the class Mine"),
        ("class Mine(enum.Enum): A = 1\nA = Mine.A\nf = lambda x: A", "an instance of the class Mine"),
        ("import my_library\nf = my_library.Counter()", "a Counter object"),
        ("import my_library\nf = my_library.Prefix([])", "a Prefix with a list"),
    ],
)
def test_what_a_copy_would_get_wrong_is_refused(library, source, why):
    with pytest.raises(Unsaveable, match=why):
        freeze(script(source))


def test_an_open_file_is_refused_and_left_alone(tmp_path):
    with open(tmp_path / "out", "w") as file:
        print("kept", file=file, flush=True)
        for function in (file.write, lambda x: print(x, file=file)):
            with pytest.raises(Unsaveable, match="an open file"):
                freeze(function)
    assert (tmp_path / "out").read_text() == "kept\n"


def test_what_is_importable_is_saved_by_name_whatever_it_uses(library):
    for function in (library.note, print, urlsplit):
        assert freeze(function).startswith(b"any\n")
        assert thaw(freeze(function)) is function


def test_a_module_is_not_copied(library):
    blob = freeze(script("import my_library\nf = lambda x: my_library.seen.append(x)"))
    library.seen.append(1)
    thaw(blob)(2)
    assert library.seen == [1, 2]


def test_a_module_that_cannot_be_imported_gives_no_names(monkeypatch):
    monkeypatch.setitem(sys.modules, "made_up", module := types.ModuleType("made_up"))
    exec("def f(x): return x + 1", vars(module))
    blob = freeze(module.f)
    monkeypatch.delitem(sys.modules, "made_up")
    assert thaw(blob)(1) == 2


def test_what_no_longer_loads(library):
    blob = freeze(library.note)
    del library.note
    for broken in (blob, blob[:-5], b"any\n", b""):
        with pytest.raises(Unsaveable):
            thaw(broken)


def test_bytecode_of_another_python_is_not_unpickled(monkeypatch):
    line, pickle = freeze(lambda x: x).split(b"\n", 1)
    assert line.split()[1] == b"%d.%d" % sys.version_info[:2]
    monkeypatch.setattr("dill.loads", None)
    with pytest.raises(Unsaveable, match=r"another Python \('cpython 3\.9"):
        thaw(b"cpython 3.9 610d0d0a\n" + pickle)


def test_a_script_s_function_works_in_another_program(tmp_path):
    saver = """
        import os.path, pathlib, urllib.parse, xml.dom.minidom
        from longinus.store.code import freeze
        MARK = "saved"
        def even(n): return n == 0 or odd(n - 1)
        def odd(n): return n != 0 and even(n - 1)
        def f(url, keyword, full_text="t"):
            tag = xml.dom.minidom.parseString("<a/>").documentElement.tagName
            return os.path.basename(urllib.parse.urlsplit(url).path), even(len(keyword)), MARK, tag
        pathlib.Path("blob").write_bytes(freeze(f))
    """
    loader = """
        import inspect, pathlib
        from longinus.store.code import thaw
        MARK = even = f = "mine"
        before = dict(globals())
        copy = thaw(pathlib.Path("blob").read_bytes())
        print(*copy("http://a.test/b/c?d", "four"), inspect.signature(copy))
        print(sorted(name for name, value in list(globals().items()) if before.get(name) is not value))
    """
    python(saver, tmp_path)
    assert python(loader, tmp_path) == "c True saved a (url, keyword, full_text='t')\n['before', 'copy']"
