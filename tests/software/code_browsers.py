"""Code browsers, each on a repository whose files all have an earlier version."""

from tests.extract.documents import lines, pdf
from tests.software.base import OLD, Software, paragraph


class _Repository(Software):
    def commit(self, message):
        git = ("git", "-C", "repos/birds", "-c", "user.name=Warden", "-c", "user.email=warden@birds.test")
        self.run(*git, "init", "-b", "main")
        self.run(*git, "add", ".")
        self.run(*git, "commit", "-m", message)

    def fill(self):
        files = [f"repos/birds/{('sea', 'shore', 'moor')[n % 3]}/{bird}.txt" for n, bird in enumerate(self.articles)]
        for name in files:
            self.write(name, OLD)
        report = self.folder / "repos/birds/report.pdf"
        report.write_bytes(pdf(lines(OLD)))
        self.commit("Begin")
        report.write_bytes(pdf(lines(self.word("a PDF"))))
        self.write("repos/birds/history.txt", self.word("a file that is named history"))
        for name in files:
            self.write(name, paragraph(name) + f" {self.word('a file')}" * (name == files[0]))
            self.commit(f"Describe {name[12:]}" + f" {self.word('a message of a commit')}" * (name == files[-1]))
        self.size = len(files) + 9  # two more files, four folders, the list of repositories, the summary and the log


class Gitweb(_Repository):
    name = "gitweb"
    needs = ("/usr/share/gitweb/gitweb.cgi", "/usr/share/perl5/CGI.pm")
    home = "/gitweb.cgi"

    def build(self):
        self.fill()
        settings = self.write("gitweb.conf", f'$projectroot = "{self.folder}/repos";')
        self.serve_cgi(self.needs[0], "/usr/share/gitweb", GITWEB_CONFIG=str(settings))


class Cgit(_Repository):
    name = "cgit"
    needs = ("/usr/lib/cgit/cgit.cgi",)
    home = "/cgit/"

    def build(self):
        self.fill()
        settings = self.write(
            "cgitrc", f"virtual-root=/cgit/\nrepo.url=birds\nrepo.path={self.folder}/repos/birds/.git\n"
        )
        self.serve_cgi(self.needs[0], "/usr/share/cgit", CGIT_CONFIG=str(settings))
