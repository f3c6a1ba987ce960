"""The table of known site software."""

import pytest

from longinus.extract.html import read_html
from longinus.rules.software import software_of


@pytest.mark.parametrize("quote", ["'", '"'], ids=["as cgit writes it", "as the browser does"])
def test_a_mark_is_found_in_either_quotes(quote):
    assert "snapshot" in software_of("<meta name='generator' content='cgit v1.2.3'>".replace("'", quote)).views
    assert software_of("<meta name='description' content='cgit is a web frontend'>".replace("'", quote)) is None


@pytest.mark.parametrize(("generator", "name"), [("DokuWiki", "birds:tern"), ("Another", "birds%3Atern")])
def test_dokuwiki_s_form_leads_to_the_address_that_its_links_have(generator, name):
    page = f"""<meta name="generator" content="{generator}"><form action="/doku.php">
    <input type="hidden" name="id" value="birds:tern">
    <select name="do"><option value="">Tools</select><button>Go</button>"""
    [choice] = read_html(page, "http://127.0.0.1/").choices
    assert choice.url.removesuffix("&do=") == f"http://127.0.0.1/doku.php?id={name}"
