"""Read RTF with striprtf. That reads only the running text, so headers, notes and text boxes are moved there first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from striprtf.striprtf import rtf_to_text

from longinus.extract.documents.blocks import Blocks
from longinus.extract.documents.paragraphs import field_link
from longinus.extract.documents.rtf_letters import spelled_out
from longinus.model import Gap, Reason, Unreadable

_TOKEN = re.compile(r"\\bin(\d{1,10}) ?|\\[\\{}]|\{\s*(?:\\\*\s*)?(?:\\([a-z]+)(?:-?\d+)? ?)?|\}")
_PROPERTIES = ("author", "operator", "manager", "company", "subject", "category", "keywords", "doccomm")
_ASIDE = re.compile(
    "|".join([r"(?:header|footer)[lrf]?|footnote|annotation|shptxt|dptxbxtext|title|fldinst", *_PROPERTIES])
)
_UNSEEN = ("pict", "objdata", "themedata", "datastore", "fontemb", "deleted", "nonshppict", "shprslt")
_CELL = re.compile(r"(?<!\\)\\(?:nest)?cell(?![a-z])")
_NOT_DATA = re.compile(r"\\[a-z]+-?\d* ?|[^\da-fA-F]")
_BREAK = "\ue000"  # parts what was moved from the rest


def read_rtf(body: bytes, blocks: Blocks) -> None:
    groups = list(_groups(_CELL.sub(r"\\par", spelled_out(body.decode("latin-1").lstrip())), blocks))
    main = groups.pop()[1]
    aside = [(name, source) for name, source in groups if _ASIDE.fullmatch(name)]
    moved = "".join(f"{{{_BREAK}{source}}}" for _, source in aside)
    try:
        text = rtf_to_text(f"{main}{moved}}}", errors="replace")  # type: ignore[no-untyped-call]
    except (LookupError, ValueError, TypeError, OverflowError) as error:
        raise Unreadable(Reason.UNSUPPORTED, f"the document is broken: {error}") from None
    running, *others = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").split(_BREAK)
    for name, source in groups:
        if name == "pict":
            blocks.add_picture(partial(_picture, source))
        elif name == "objdata" and b"Equation".hex() not in source[:200]:
            blocks.gap = blocks.gap or Gap(Reason.NO_TEXT, "an object that is embedded in the document is not read")
    if not running.strip():
        blocks.mark_scans()
    names = [name for name, _ in aside] if len(aside) == len(others) else [""] * len(others)
    for name, said in zip(["", *names], [running, *others], strict=True):
        if name == "title":
            blocks.title = said
        elif name in _PROPERTIES:
            blocks.properties.append(said)
        elif name == "fldinst":
            blocks.links += field_link(said)
        else:
            for line in said.split("\n"):
                blocks.add(line)


def _picture(source: str) -> bytes:
    """Its file follows its properties."""
    digits = _NOT_DATA.sub("", source.rpartition("}")[2])
    return bytes.fromhex(digits[: len(digits) // 2 * 2])


def _groups(source: str, blocks: Blocks) -> Iterator[tuple[str, str]]:
    """The name and the inside of each group that is taken out. The last is the rest, without its closing brace."""
    taken: list[tuple[str, int, list[str]]] = [("", 1, [])]  # each with its depth
    at = depth = 0
    while token := _TOKEN.search(source, at):
        name, start, pieces = taken[-1]
        pieces.append(source[at : token.start()])
        at, word = token.end(), token[2] or ""
        depth += token[0].startswith("{")
        if token[1]:
            pieces.append(source[at : at + int(token[1])].encode("latin-1", "replace").hex() if name == "pict" else "")
            at += int(token[1])
        elif word in _UNSEEN or _ASIDE.fullmatch(word):
            taken.append((word, depth, []))
        elif token[0] == "}" and depth == start:
            if len(taken) == 1:
                break
            taken.pop()
            # A picture or a text box is often given twice, the second time for older programs.
            if not any(outer in ("nonshppict", "shprslt", "deleted") for outer, _, _ in taken):
                yield name, "".join(pieces)
        else:
            pieces.append(token[0])
        depth -= token[0] == "}"
    else:
        taken[-1][2].append(source[at:] + "}" * max(depth - taken[-1][1], 0))
        blocks.gap = Gap(Reason.TRUNCATED, "the document is cut short")
    yield "", "".join(taken[0][2])
