from pathlib import Path

import pytest

from longinus.query.keyword_file import read_keywords

WORDS = ["C++", "Smith, John", "#metoo", "café crème", '5" disk', "terms"]
QUOTED = 'C++\n"Smith, John"\n#metoo\ncafé crème\n"5"" disk"\nterms\n'


def read(data, name="words.txt"):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_keywords(name)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \xa0\t\r\n\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_lines_are_literal(encoding, end, caplog):
    assert read(end.join(WORDS).encode(encoding)) == WORDS
    assert not caplog.text


def test_windows_1252_is_read_and_shown(caplog):
    assert read("\n".join(WORDS).encode("cp1252")) == WORDS
    assert "Windows-1252: 'café' in line 4" in caplog.text


@pytest.mark.parametrize(
    ("word", "encoding"), [("привет", "cp1251"), ("日本語", "cp932"), ("café", "mac-roman"), ("złoty", "cp1250")]
)
def test_other_code_pages_are_warned_of(word, encoding, caplog):
    assert read(f"one\n{word}\n".encode(encoding))[0] == "one"
    assert "is not UTF-8" in caplog.text and "in line 2" in caplog.text


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_is_refused_without_a_warning(data, caplog):
    with pytest.raises(ValueError, match="is empty"):
        read(data)
    assert not caplog.text


@pytest.mark.parametrize(
    "text",
    [
        QUOTED,
        "Keyword\n" + QUOTED,
        "My report\n\nkeywords\n" + QUOTED,
        "# Exported today\nkeyword\n" + QUOTED,
        QUOTED.replace("\n", ",,\r\n"),
        QUOTED.replace('"Smith, John"', "Smith, John").replace("\n", ";\n"),
        "sep=;\n" + QUOTED.replace('"Smith, John"', "Smith, John"),
        "Keywords;\nnote;keyword\n" + "".join(f"a, b;{line}\n" for line in QUOTED.splitlines()),
    ],
)
def test_a_table_is_unquoted(text):
    assert read(text, "words.csv") == WORDS


def test_a_lone_comma_in_a_table_of_one_column_is_kept_with_a_warning(caplog):
    assert read("a\nb\nSmith, John\n", "words.csv") == ["a", "b", "Smith, John"]
    assert "Line 3" in caplog.text


@pytest.mark.parametrize("line", ['"to be"', "# animals", "zebra,"])
def test_a_doubtful_line_is_kept_with_a_warning(line, caplog):
    assert read(f"one\n{line}\n") == ["one", line]
    assert "Line 2" in caplog.text


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("w.txt", "\ufeff \r\n", "is empty"),
        ("w.csv", "keyword\n", "is empty"),
        ("w.txt", "a\tb\n", "Line 1 .* several columns"),
        ("w.csv", "a,b\nc,d\n", "Line 1 .* several columns"),
        ("w.csv", "keyword,note\nSmith, John,x\n", "Line 2 .* more cells"),
        ("w.csv", 'a\n"b\nc\n', "Line 2 .* quote"),
        ("w.xlsx", b"PK\3\4\0\0", "workbook"),
        ("w.txt", b"one\r\n" + "two\r\n".encode("utf-16-le"), "UTF-16"),
        ("w.txt", "café".encode("utf-16-le"), "has no BOM"),
        ("w.txt", "café".encode("utf-16")[:-1], "is damaged"),
    ],
)
def test_refusals_name_the_cause(name, data, message):
    with pytest.raises(ValueError, match=message):
        read(data, name)
