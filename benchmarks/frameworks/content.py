"""The pages that every framework is given, and the words that are planted in them."""

from __future__ import annotations

import random
from typing import Any

PAGES = 120
_SECTIONS = "start install guide concepts recipes storage network plugins reference support".split()
_VOCABULARY = """
    account adapter address archive batch branch buffer build cache channel client column command config context
    cursor default device domain driver entry event field filter folder format graph handle header index input label
    layer limit module network node object option output packet parser path plugin policy queue reader record region
    request result route schema server session signal source stream table target task template token value version
    adds builds checks copies creates follows gives holds keeps loads names needs opens reads returns sends starts
    a a an and and before each every for from in its of of that the the the to to when while with
""".split()

# In the text of a page, by its number.
_IN_TEXT = dict(
    zip(
        range(5, PAGES, 10),
        "aardvark bittern capybara dormouse echidna flamingo gazelle hedgehog impala jackdaw kestrel lemming".split(),
        strict=True,
    )
)
# In a note, which a script fetches and shows: at once, after three seconds, or when its button is pressed.
_IN_NOTES = {
    18: ("marmoset", "now"),
    47: ("narwhal", "now"),
    73: ("ocelot", "now"),
    111: ("pangolin", "now"),
    32: ("quetzal", "late"),
    89: ("reindeer", "late"),
    58: ("starling", "press"),
    102: ("tamarin", "press"),
}
NOTES = {f"/notes/{number}.json": f"Mind the {word} here." for number, (word, _) in _IN_NOTES.items()}


def _section(number: int) -> str:
    return _SECTIONS[number * len(_SECTIONS) // PAGES]


def path(number: int) -> str:
    return f"/{_section(number)}/topic-{number}/" if number else "/"


def planted() -> list[tuple[str, str, str]]:
    """Each word, the path of the only page that has it, and how it is shown."""
    in_text = [(word, path(number), "text") for number, word in _IN_TEXT.items()]
    return in_text + [(word, path(number), when) for number, (word, when) in _IN_NOTES.items()]


def page(number: int) -> dict[str, Any]:
    rng = random.Random(number)

    def phrase(length: int) -> str:
        return " ".join(rng.choices(_VOCABULARY, k=length)).capitalize()

    def part() -> dict[str, Any]:
        return {
            "heading": phrase(3),
            "paragraphs": [" ".join(f"{phrase(rng.randint(8, 18))}." for _ in range(4)) for _ in range(2)],
            "items": [phrase(6) for _ in range(3)],
            "code": "\n".join(f"value_{line} = load({phrase(2)!r}, limit={line})" for line in range(4)),
            "related": path(rng.randrange(PAGES)),
        }

    parts = [part() for _ in range(rng.randint(3, 6))]
    if number in _IN_TEXT:
        parts[-1]["paragraphs"].append(f"Mind the {_IN_TEXT[number]} here.")
    note = {"src": f"/notes/{number}.json", "when": _IN_NOTES[number][1]} if number in _IN_NOTES else None
    return {"path": path(number), "title": f"{phrase(2)} {number}", "parts": parts, "note": note}


def menu() -> list[dict[str, Any]]:
    links = [(_section(number), {"text": page(number)["title"], "link": path(number)}) for number in range(PAGES)]
    return [
        {"text": name.capitalize(), "items": [link for section, link in links if section == name]} for name in _SECTIONS
    ]


def markdown(number: int) -> str:
    content = page(number)
    blocks = [f"# {content['title']}"]
    if note := content["note"]:
        blocks.append(f'<div><site-note src="{note["src"]}" data-when="{note["when"]}"></site-note></div>')
    for part in content["parts"]:
        blocks += [f"## {part['heading']}", *part["paragraphs"], "\n".join(f"- {item}" for item in part["items"])]
        blocks += [f"```python\n{part['code']}\n```", f"See [a related topic]({part['related']})."]
    return "\n\n".join(blocks) + "\n"
