"""No run destroys a file of the user's, and none loses a result on its way to one."""

import csv
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from warcio import ArchiveIterator

import longinus as api
from longinus.cli import main
from longinus.report import files
from tests.command import LONGINUS, hunt, longinus
from tests.servers import until
from tests.web_server import Answer, links, scripted, tree

FORMATS = ["a.txt", "a.jsonl", "a.csv", "a.html", "a.xlsx"]


@pytest.fixture
def site(serve):
    return serve({"/": "<p>zebra one</p>" + links("a", "b"), "/a": "<p>zebra two</p>", "/b": "<p>zebra three</p>"})


@pytest.fixture
def run(site, capsys):
    """Gives the exit status and what was said. URL stands for the site."""

    def run(command):
        status = main(shlex.split(command.replace("URL", site.url)))
        return status, capsys.readouterr().err

    return run


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def words_in(name):
    if name.endswith(".xlsx"):
        text = str(list(openpyxl.load_workbook(name).worksheets[0].values))
    else:
        text = Path(name).read_text("utf-8")
    return {word for word in ("one", "two", "three") if f"zebra {word}" in text or f"</mark> {word}" in text}


class TestInputs:
    @pytest.fixture(autouse=True)
    def _inputs(self, site, run):
        os.mkdir("site")
        recipe = f'url = "{site.url}"\nitem = "body"\n[fields]\nword = "p"'
        texts = {"seeds.csv": site.url, "words.txt": "zebra", "c.toml": "word = true", "recipe.toml": recipe}
        texts |= {"cookies.txt": "127.0.0.1\tFALSE\t/\tFALSE\t0\ta\tb", "data.csv": "zebra", "site/a.html": "zebra"}
        for name, text in texts.items():
            Path(name).write_text(text + "\n")

    @pytest.mark.parametrize(
        "command",
        [
            "hunt zebra data.csv -o data.csv",
            "hunt zebra site -o site/../site/a.html",
            "hunt zebra . -o data.csv",
            "hunt zebra --seeds seeds.csv -o ./seeds.csv",
            "map --seeds seeds.csv -o new.csv -o seeds.csv",
            "hunt -f words.txt URL -o words.txt",
            "hunt zebra URL --config c.toml -o c.toml",
            "hunt zebra URL --cookies cookies.txt -o cookies.txt",
            "scrape recipe.toml -o recipe.toml",
            "hunt zebra URL --state s -o s",
            "hunt zebra URL --state s -o s-wal",
            "hunt zebra URL --watch s --warc s-lock",
            "hunt zebra URL --state s --warc s",
            "hunt zebra URL --warc a.warc -o a.warc",
            "hunt zebra URL -o a.csv -o site/../a.csv",
        ],
    )
    def test_none_is_written_over(self, run, command):
        before = everything()
        status, said = run(command)
        assert (status, "would overwrite" in said, everything()) == (2, True, before)

    @pytest.mark.unix
    @pytest.mark.parametrize("link", [os.link, os.symlink])
    @pytest.mark.parametrize(("source", "target"), [("--seeds seeds.csv", "seeds.csv"), ("site", "site/a.html")])
    def test_nor_under_another_name(self, run, link, source, target):
        link(target, "twin.txt")
        assert "would overwrite" in run(f"hunt zebra {source} -o twin.txt")[1]

    def test_a_save_knows_those_of_its_hunt_also_after_a_move(self, run, monkeypatch):
        run("hunt -f words.txt site --seeds seeds.csv --config c.toml --warc a.warc --state s")
        shutil.copytree(".", "copy", ignore=shutil.ignore_patterns("copy"))
        before = everything()
        for name in ("seeds.csv", "words.txt", "c.toml", "a.warc", "site/a.html", "s", "s-journal"):
            for command in ("report s", "grep one s", "resume s"):
                assert "would overwrite" in run(f"{command} -o {name}")[1], (command, name)
        assert "would overwrite" in run("report copy/s -o copy/seeds.csv")[1]
        assert "would overwrite" in run("hunt zebra URL -o s-wal")[1]
        assert "would overwrite" in run("hunt zebra --from-warc a.warc -o a.warc")[1]
        assert everything() == before

    def test_nor_from_python(self, site):
        old = {"name": "old", "depth": 1, "strategy": "0", "bonus": 0, "queue": [], "seen_urls": []}
        Path("old.json").write_text(json.dumps(old | {"threads": 2, "wait_for_load": 9, "saving_frequency": 10}))
        bot = api.load_bot_from_save("old.json")
        bot.setup(output="old.json")
        for start in (
            lambda: api.hunt("zebra", site.url, config="c.toml", output=[Path("c.toml")]),
            lambda: api.scrape(Path("recipe.toml"), output="recipe.toml"),
            lambda: bot.start("zebra"),
        ):
            with pytest.raises(ValueError, match="would overwrite"):
                start()


class TestFolder:
    @pytest.fixture(autouse=True)
    def _folder(self):
        Path("page.html").write_text("<p>zebra one</p>" + links(*FORMATS))

    @pytest.mark.parametrize("flags", ["", "--by passage", "--by site", "--base https://example.com/"])
    def test_it_does_not_read_its_own_files(self, run, flags):
        for _ in range(2):
            Path("s").unlink(missing_ok=True)
            status, said = run(f"hunt zebra . {flags} --state s -o " + " -o ".join(FORMATS))
            assert status == 0 and " in 1 page read" in said and "Complete." in said, said

    def test_nor_what_the_shell_or_the_default_callback_writes(self):
        Path("hits.txt").write_text("zebra")
        with open("hits.txt", "a") as file:
            subprocess.run([*LONGINUS, "hunt", "zebra", ".", "-l"], stdout=file, check=True)
        assert "hits.txt" not in Path("hits.txt").read_text()
        os.remove("hits.txt")
        bot = api.Longinus("bot")
        bot.setup()
        bot.set_url(".")
        assert [bot.start("zebra").hits for _ in range(2)] == [1, 1]


class TestSaves:
    def test_one_does_not_remove_another(self, run):
        for name in ("b-new", "b"):
            run(f"hunt zebra URL --state {name}")
        assert [run(f"report {name}")[0] for name in ("b-new", "b")] == [0, 0]

    @pytest.mark.parametrize("suffix", ["-wal", "-shm", "-journal", "-lock"])
    def test_no_file_is_taken_for_a_side_file(self, run, suffix):
        run(f"hunt zebra URL --state a{suffix}")
        run("hunt zebra URL --state b")
        assert "needs the name" in run(f"hunt zebra URL --state b{suffix}")[1]
        Path(f"b{suffix}").write_text("my notes")
        before = everything()
        for command in ("hunt zebra URL --state a", "resume b", "report b", "export b pages"):
            assert "needs the name" in run(command)[1]
        assert everything() == before

    @pytest.mark.unix
    def test_it_is_for_its_owner_alone(self, site):
        with api.hunt("zebra", site.url, state="s") as hits:
            next(hits)
            assert {path.name: path.stat().st_mode & 0o777 for path in Path().iterdir()} == dict.fromkeys(
                ["s", "s-wal", "s-shm", "s-lock"], 0o600
            )


class TestOutputs:
    ALL = " -o " + " -o ".join(FORMATS)

    def test_each_of_several_is_written(self, run):
        for command in ("hunt zebra URL --state s", "report s", "grep zebra s", "hunt zebra URL --by passage"):
            assert run(command + self.ALL)[0] == 0
            for name in FORMATS:
                assert words_in(name) == {"one", "two", "three"}, (command, name)
                os.remove(name)

    @pytest.mark.parametrize("flags", ["", "--by site", "--by passage", "-L"])
    def test_a_site_that_is_down_replaces_none_until_it_is_back(self, run, site, flags):
        for name in FORMATS:
            Path(name).write_text("last week\n")
        pages, site.pages = site.pages, {"/": Answer(status=500)}
        for command in (f"hunt zebra URL --retries 0 --state s {flags}", "report s"):
            status, said = run(command + self.ALL)
            assert (status, said.count("left as it was")) == (2, len(FORMATS))
            assert {Path(name).read_text() for name in FORMATS} == {"last week\n"}
        site.pages = pages
        run("resume s" + self.ALL)
        assert [name for name in FORMATS if b"last week" in Path(name).read_bytes()] == []

    @pytest.mark.parametrize("first", [scripted("show()"), links("app")])
    def test_a_missing_browser_replaces_none(self, run, site, first):
        site.pages = {"/": first, "/app": scripted("show()")}
        Path("a.csv").write_text("last week")
        assert run("hunt zebra URL -o a.csv --browser nowhere")[0] == 2
        assert Path("a.csv").read_text() == "last week"

    @pytest.mark.parametrize("name", FORMATS)
    def test_the_rows_of_by_come_in_one_step(self, site, name):
        Path(name).write_text("last week")
        for _ in api.hunt("zebra", site.url, by="passage", output=name):
            assert Path(name).read_text() == "last week"
        assert words_in(name) == {"one", "two", "three"}

    def test_a_hunt_that_is_killed_before_its_first_page_replaces_it_on_resuming(self, run, site):
        Path("a.txt").write_text("last week\n")
        pages, site.pages = site.pages, {"/": lambda request: request.hang()}
        with subprocess.Popen([*LONGINUS, "hunt", "zebra", site.url, "--state", "s", "-o", "a.txt"]) as process:
            until(lambda: site.asked("/"))
            process.kill()
        assert Path("a.txt").read_text() == "last week\n"
        site.pages = pages
        run("resume s -o a.txt")
        assert len(Path("a.txt").read_text().splitlines()) == len(words_in("a.txt")) == 3

    def test_a_resumed_watch_has_the_news_of_its_whole_round(self, run):
        said = run("hunt zebra URL --watch w --max-pages 2" + self.ALL)[1]
        assert run(said.partition("To go on: longinus ")[2])[0] == 0
        assert [words_in(name) for name in FORMATS] == [{"one", "two", "three"}] * len(FORMATS)

    @pytest.mark.parametrize("then", ["resume {}", "hunt zebra URL --watch {}"])
    @pytest.mark.parametrize("name", ["a.html", "a.xlsx"])
    def test_a_full_disk_loses_no_news(self, run, site, state, monkeypatch, name, then):
        def full(path):
            raise OSError(28, "No space left on device")

        site.pages |= {"/a": "none", "/b": "zebra"}
        run(f"hunt zebra URL --watch {state}")
        site.pages |= {"/a": "<p>zebra two</p>", "/b": "none"}
        with monkeypatch.context() as patch:
            patch.setattr(files, "replacing", full)
            assert "No space" in run(f"hunt zebra URL --watch {state} -o {name}")[1]
        run(f"{then.format(state)} -o {name} -o a.csv")
        assert words_in(name) == {"two"}
        rows = csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines())
        assert sorted((row["type"], row["url"]) for row in rows) == [("gone", site / "b"), ("hit", site / "a")]
        assert hunt("zebra", site.url, "--watch", state).lines("gone") == []

    def test_what_an_interrupted_hunt_had_found_reaches_another_output(self, site):
        with pytest.raises(ZeroDivisionError), api.hunt("zebra", site.url, state="s", output="a.xlsx") as hits:
            next(hits), 1 / 0
        assert longinus("resume", "s", "--format", "jsonl").hits == ["/", "/a", "/b"]

    @pytest.mark.skipif(not os.path.exists("/dev/full"), reason="only Linux has /dev/full")
    def test_a_row_that_could_not_be_written_comes_again(self, run, site):
        assert "No space" in run("map URL --state s -l -o /dev/full")[1]
        assert sorted(longinus("resume", "s", "-l").out.split()) == [site.url, site / "a", site / "b"]

    def test_lines_are_on_disk_before_a_save_counts_them(self, serve, monkeypatch):
        def note(descriptor):
            with closing(sqlite3.connect("s")) as save:
                (told,) = save.execute("SELECT count(*) FROM hits WHERE delivered").fetchone()
            synced.append((told, len(Path("a.txt").read_text().splitlines())))

        synced = []
        monkeypatch.setattr(files, "sync", note)
        list(api.hunt("zebra", serve(tree(6)) / "0", state="s", output="a.txt", saving_frequency=1))
        assert synced == [(0, 1), (1, 2), (2, 3)]


class TestRemembered:
    def archived(self, name):
        with open(name, "rb") as file:
            return {record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(file)}

    @pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
    def test_resume_goes_on_with_the_archive_also_after_a_move(self, run, site, name):
        os.mkdir("here")
        run(f"hunt zebra URL --state here/s --warc here/{name} --max-pages 1")
        os.rename("here", "there")
        assert run("resume there/s")[0] == 0
        assert self.archived(f"there/{name}") >= {site.url, site / "a", site / "b"}

    def test_resume_goes_on_with_the_screenshots(self, run):
        run("hunt zebra URL --state s --screenshots shots --max-pages 2")
        run("resume s")
        assert len(os.listdir("shots")) == 3
        run("report s -o a.html")
        assert "shots/" in Path("a.html").read_text("utf-8")

    def test_a_watch_adds_to_its_own_archive_and_to_no_other(self, run):
        assert [run("hunt zebra URL --watch w --warc a.warc")[0] for _ in range(2)] == [0, 1]
        assert "exists already" in run("hunt zebra URL --watch other --warc a.warc")[1]

    def test_a_hunt_that_never_began_leaves_no_archive_in_the_way(self, run):
        os.mkdir("empty")
        assert "no page" in run("hunt zebra empty --warc a.warc.gz")[1]
        assert run("hunt zebra URL --warc a.warc.gz")[0] == 0

    @pytest.mark.parametrize(
        ("option", "name"),
        [
            *(("warc", each) for each in ("mine/notes", "mine/empty", "mine/a.warc", "new")),
            ("screenshots", "mine"),
            ("screenshots", "new"),
        ],
    )
    def test_a_strangers_save_names_no_file_to_write(self, run, option, name):
        os.mkdir("mine")
        Path("mine/notes").write_text("my notes")
        Path("mine/empty").touch()
        run("hunt zebra URL --warc mine/a.warc")
        run("hunt zebra URL --state s --warc theirs.warc --max-pages 1")
        with closing(sqlite3.connect("s")) as save, save:
            save.execute("UPDATE meta SET value = json_object(?, json_array(?)) WHERE key = 'files'", (option, name))
        before = everything()
        status, said = run("resume s")
        assert (status, f"Give --{option} again" in said, everything()) == (2, True, before)
        assert run("resume s --warc other.warc" if option == "warc" else "report s")[0] == 0
