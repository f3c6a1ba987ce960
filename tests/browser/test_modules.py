"""What the loader of the page scripts relies on."""

import re
from collections import Counter
from importlib.resources import files

from longinus.browser.modules import script

SOURCES = [
    each.read_text("utf-8") for each in (files("longinus.browser") / "scripts").iterdir() if each.name.endswith(".js")
]
EXPORT = re.compile(r"^export (?:async )?\w+\*? (\w+|\{.*?\}|\[.*?\])", re.MULTILINE)


def test_no_two_modules_export_one_name():
    names = Counter(name for source in SOURCES for each in EXPORT.findall(source) for name in re.findall(r"\w+", each))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


def test_a_module_comes_after_what_it_imports_and_brings_no_other():
    joined = script("guarded-worker", BINDING="tell")
    assert joined.index("var tell =") < joined.index("var pauseMessages =") < joined.index("pauseMessages(always")
    assert "MutationObserver" not in joined
    assert not re.search(r"^(import|export) ", joined, re.MULTILINE)
