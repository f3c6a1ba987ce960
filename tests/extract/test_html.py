import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longinus.extract.html import from_xhtml, read_html
from longinus.model import PASSING, Reason

URL = "http://example.com/dir/page"
ARTICLE = "<p>Rivers carry silt to the sea, and build new land as they go.</p>" * 30
PASSWORD = '<form><input name="user"><input type="password"><button>Sign in</button></form>'


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<title>T</title><p>a<b>b</b><wbr>c<!-- x -->d</p>", "T\nabcd"),
        ("<table><tr><td>a<td>b<tr><th>c</table>d<br>e<li>f<li>g", "a\nb\nc\nd\ne\nf\ng"),
        ("<select><option>a<option>b</select><button>c</button><button>d</button>", "a\nb\nc\nd"),
        ("<p>a\n  b&nbsp;c</p><pre>d\ne</pre>f\ng", "a b c\nd\ne\nf g"),
        ("<script>x</script><style>x</style><noscript><p>x</noscript><template>x</template><p title=x>a", "a"),
        ("<iframe>x</iframe><details><summary>a</summary>b</details><p hidden>c", "a\nb\nc"),
        ('<span style="display: block">a</span>b<i style="display:flex"><b>c</b><b>d</b></i>', "a\nb\nc\nd"),
        ("<ruby>東<rp>(</rp><rt>とう</rt>京<rt>きょう</rt></ruby>", "東京\nとうきょう"),
        ("<svg><text>a</text><text>b</text></svg>", "a\nb"),
        ("<svg><text><tspan x=0 dy=9>ab</tspan><tspan x=0 dy=9>cd</tspan><tspan>e</tspan></text></svg>", "ab\ncd\ne"),
        ("<div><div>a</div><div>b</div></div><h1 style='display:flex'><span>c</span><span>d</span></h1>", "ab\ncd"),
        ("Acme<sup>TM</sup> ash<sup><a>1</a></sup> 1<sup>st</sup>", "Acme TM ash 1 1st"),
        ("<p>a&shy;</p><p>b\fc</p>", "a\nb c"),
        (
            '<p><template shadowrootmode="closed">a <slot name="n"></slot> <slot></slot></template>c<i slot="n">b</i>',
            "a b c",
        ),
    ],
)
def test_text(source, text):
    assert read_html(source, URL).content.text == text


def test_xhtml_is_not_swallowed_by_an_empty_script():
    source = '<html><head><script src="a"/><title/></head><body><p><![CDATA[a < b]]></p></body></html>'
    assert read_html(from_xhtml(source), URL).content.text == "a < b"


def test_links():
    source = """<base href="/top/"><meta http-equiv="Refresh" content="5; URL='later'">
        <a href="a#x">one</a><a href="a#y">two</a><a>none</a><area href="b"><link href="no.css"><img src="no.png">
        <p onclick="window.location.href = 'c'"></p><p onclick='location.assign("d")'></p>
        <p onclick="if (location == 'no') location = 'no' + x"></p><embed src="e.pdf"><object data="f.pdf"></object>"""
    found = {
        link.url.removeprefix("http://example.com/top/"): link.embedded for link in read_html(source, URL).content.links
    }
    assert found == dict.fromkeys(["a", "b", "c", "d", "later"], False) | {"e.pdf": True, "f.pdf": True}


def test_escapes_in_an_onclick():
    (link,) = read_html(r"""<p onclick="location.href='\/n?a\u0026b\x3d1'">""", URL).content.links
    assert link.url == "http://example.com/n?a&b=1"


def test_a_search_form_is_no_sign_in():
    source = "<h1>How to log in</h1><p>Use your card.<form><input name=q><button>Go</button></form>"
    assert not read_html(source, "http://example.com/help/login").wall
    assert read_html(source.replace("name=q", "name=user"), "http://example.com/help/login").wall


def test_a_link_is_nofollow_only_if_every_mention_is():
    source = '<a rel="ugc NOFOLLOW" href="a"></a><a rel="nofollow" href="b"></a><a href="b"></a>'
    assert [link.nofollow for link in read_html(source, URL).content.links] == [True, False]


@pytest.mark.parametrize(
    ("source", "needed"),
    [
        ("<p>the online = offline debate</p>", False),
        ('<script type="application/ld+json">{}</script>', False),
        ('<p onclick="x()"></p><noscript><iframe></iframe></noscript>', False),
        ("<script></script>", True),
        ('<script type="module"></script>', True),
        ('<SCRIPT TYPE="text/JavaScript"></SCRIPT>', True),
        ("<svg><script></script></svg>", True),
        ("<img src=x ONERROR = y>", True),
        ("<details open ontoggle=x()>", True),
        ("<frameset><frame src=a></frameset>", True),
        ('<p><template shadowrootmode="open"><iframe></iframe></template>', True),
    ],
)
def test_which_pages_need_a_browser(source, needed):
    assert read_html(source, URL).needs_browser is needed


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("<title>Just a moment...</title><p>Checking your browser before accessing the site.", Reason.BLOCKED),
        (
            '<title>shop</title><p>Please enable JS<script src="//ct.captcha-delivery.com/c.js"></script>',
            Reason.BLOCKED,
        ),
        ('<p>Please confirm that you are human.<div class="g-recaptcha"></div>', Reason.BLOCKED),
        (f"<title>Just a moment: on captchas</title><p>Verify you are human, they say.{ARTICLE}", None),
        ('<title>Contact</title><p>Write to us.<textarea></textarea><div class="g-recaptcha"></div>', None),
        (f"<title>Sign in</title><nav>Home About</nav><h1>Welcome back</h1>{PASSWORD}", Reason.LOGIN),
        (f"<title>Intranet</title>{PASSWORD}", Reason.LOGIN),
        (f"<title>Intranet</title><p>Please log in to continue.</p>{PASSWORD}", Reason.LOGIN),
        (f"<title>Acme</title><h1>Acme</h1><h2>Sign in</h2>{PASSWORD}", Reason.LOGIN),
        (f"<title>Plans</title><h1>Protected: Plans</h1>{PASSWORD}", Reason.LOGIN),
        (f"<h1>Staff portal</h1><p>Enter your name and password.</p>{PASSWORD}", Reason.LOGIN),
        (f"<h1>News</h1><p>We have moved.</p><h2>Sign in</h2>{PASSWORD}", None),
        (
            "The requested URL was rejected. Please consult with your administrator.<br>Your support ID is: 1",
            Reason.BLOCKED,
        ),
        ('<p>Confirm you are not a robot.<input type="email"><div class="g-recaptcha"></div>', None),
        (f"<title>News</title><header>{PASSWORD}</header><p>We moved.", None),
        (f"<title>News</title><p>We have moved to Leeds.</p>{PASSWORD}", None),
        (f"<title>How to sign in</title>{ARTICLE}{PASSWORD}", None),
        (
            "<title>Before you continue</title><p>We use cookies.<form><button>Accept all</button></form>",
            Reason.BLOCKED,
        ),
        ("<title>News</title><h1>We value your privacy</h1><p>We use cookies.<button>I agree</button>", Reason.BLOCKED),
        (
            "<title>News</title><p>We moved.<div><h2>We value your privacy</h2>Cookies!<button>Accept</button></div>",
            None,
        ),
    ],
)
def test_walls(source, reason):
    wall = read_html(source, URL).wall
    assert (wall and wall.reason) == reason


TAGS = "p b td table pre svg select ruby rt a slot title iframe frameset math body html input form h1".split()
PIECES = [f"<{end}{tag}>" for tag in TAGS for end in ("", "/")] + [
    '<template shadowrootmode="open">',
    "<!--",
    "\0",
    "\f",
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30))
@pytest.mark.long
def test_any_markup_gives_tidy_text_and_keeps_what_came_before_it(pieces):
    content = read_html("<p>first</p>" + "".join(pieces), URL).content
    assert "first" in content.text
    assert not {"\0", PASSING} & set(content.text)
    assert content.text.startswith(content.title)


def test_a_template_in_svg_is_no_shadow_root():
    source = "<svg><template shadowrootmode=open></template><text>zebra</text></svg>"
    assert read_html(source, "http://example.com/").content.text.strip() == "zebra"


def test_half_a_character_from_a_script_does_no_harm():
    assert read_html("<h1>\ud83d</h1><a href=a>\ud83d</a><p>zebra", "http://site.test/").content.text.endswith("zebra")


def test_what_a_button_or_a_field_shows_is_text():
    shown = "<input type=submit value=Join><input value=Typed><select><optgroup label=Group><option label=One></select>"
    hidden = "".join(f"<input type={kind} value=secret>" for kind in ("hidden", "PASSWORD", "checkbox", "radio"))
    assert read_html(f"Do{shown}{hidden}", "http://site.test/").content.text == "Do\nJoin\nTyped\nGroup\nOne"
