import pytest

from longinus.extract.html import parse, read_html
from longinus.model import Sign

URL = "http://example.com/dir/page"
HIDDEN = '<input type="hidden" name="id" value="4">'


@pytest.mark.parametrize(
    ("form", "leads_to"),
    [
        (f'<form action="next">{HIDDEN}<button>Details</button></form>', ["next?id=4"]),
        ('<form action="next?old=1"><input type="submit" value="Go on"></form>', ["next"]),
        (f'<form>{HIDDEN}<input type="image" alt="Details"></form>', ["page?id=4"]),
        ("<form><button name=y value=1>2001</button><button name=y value=2>2002</button>", ["page?y=1", "page?y=2"]),
        (f'<form method=post>{HIDDEN}<button formmethod=get formaction="see">See</button>', ["see?id=4"]),
        (f'<form id="f" action="next">{HIDDEN}</form><button form="f">Details</button>', ["next?id=4"]),
        ("<form><select name=y><option>1<option>2</select><button>Show</button>", ["page?y=1", "page?y=2"]),
        (f"<form method=POST>{HIDDEN}<button>Details</button>", []),
        (f"<form>{HIDDEN}<input name=q><button>Search</button>", []),
        (f"<form>{HIDDEN}<button type=button>Details</button>", []),
        ("<form><select name=y><option>1<option>2</select><button>Buy now</button>", []),
        ("<form><button>Details</button>", []),
    ],
)
def test_the_button_of_a_get_form_leads_to_a_link(form, leads_to):
    links = read_html(form, URL).choices
    assert [(link.url, link.sign) for link in links] == [(f"http://example.com/dir/{each}", None) for each in leads_to]


@pytest.mark.parametrize(
    "form",
    [
        f"<form>{HIDDEN}<button>Delete</button>",
        f"<form>{HIDDEN}<input type=submit value='Add to cart'>",
        f"<form onsubmit=\"return confirm('Sure?')\">{HIDDEN}<button>Tidy</button>",
        f"<form>{HIDDEN}<button data-confirm='Sure?'>Tidy</button>",
    ],
)
def test_a_button_that_acts_gives_a_link_that_acts(form):
    assert [link.sign for link in read_html(form, URL).choices] == [Sign.ACTS]


@pytest.mark.parametrize(
    ("page", "labels"),
    [
        (f"<form method=post>{HIDDEN}<button>Show <b>tenders</b></button></form>", ["Show tenders"]),
        ("<form method=post><select name=y></select><input type=submit value=A><button>B</button>", ["A", "B"]),
        ("<p><div id=x><form method=post><button>One</button></form><form method=post><button>Two", ["One", "Two"]),
        ("<form><button>Get</button><button formmethod=post>Post</button>", ["Post"]),
        ("<form method=post id=f></form><o:p><button form=f>Far</button></o:p><button>None</button>", ["Far"]),
        ("<form method=post><input name=mail><button>Show</button>", []),
        ("<form method=post><textarea></textarea><button>Show</button>", []),
        ("<form method=post><button disabled>Show</button><button type=reset>Clear</button>", []),
    ],
)
def test_buttons_that_would_post_are_reported_each_with_its_selector(page, labels):
    buttons = read_html(page, URL).traits.posting_buttons
    selected = [[node.text() or node.attributes["value"] for node in parse(page).css(each)] for _, each in buttons]
    assert [button.label for button in buttons] == labels
    assert selected == [[label] for label in labels]
