"""Each rule has links on which it must fire, and look-alikes on which it must not."""

import pytest

from longinus.extract.html import read_html
from longinus.model import Reason, Sign
from longinus.rules.harm import Caution, Deed, Harm, acts
from longinus.rules.links import acts_by_address
from tests.web_server import links

SITE = "http://site.test"
ANYONE, MEMBER = Harm(), Harm(signed_in=True)


@pytest.mark.parametrize(
    "path",
    """/c.php?c=4&_wpnonce=ab12 /p?rev=1&sectok= /m.php?sesskey=Ab1&up=2 /x?csrfmiddlewaretoken=1 /x?a=1;XSRF-TOKEN=2
    /report.pdf?_wpnonce=1 /x?_ajax_nonce=1 /x?0123456789abcdef0123456789abcdef=1 /wish/add/form_key/aB3dE5fG7hI9/
    /#/x?csrf=1 /shop?add-to-cart=12 /?addToCart=3 /cart/add?id=3 /cart/add/3 /add-to-cart/3 /basket?add=chair
    /index.php?route=checkout/cart/add /p?action=vote&id=1 /vote?id=3&how=up /t?subscribe=1 /t?do=unsubscribe
    /wiki?action=delete /?page=cart&action=add&id=1 /?cart=add&id=1 /?basket_add=1 /?action=ADD2BASKET /?poll_vote=2
    /?ajouter_panier=3 /votar.php?id=1 /?newsletter=subscribe""".split(),
)
def test_addresses_that_act_for_anyone(path):
    assert ANYONE.ruling(SITE + path).reason == MEMBER.ruling(SITE + path).reason == Reason.ACTION


@pytest.mark.parametrize(
    "path",
    """/posts/7/publish /post/3/delete /deleteUser/3 /admin_delete_user.php /del.php?id=1 /comments/4/approve /p/edit
    /x?action=spamcomment /x?do=revert /x?action=markpatrolled /inbox/mark-all-read /forum?mark=topics /x?delete_id=3
    /beitrag-loeschen /supprimer/4 /delete/logo.png /File:A.png?action=edit /#/users/3/delete /news_del.php
    /wp-admin/ /blog/wp-admin/themes.php /shop/admin/orders /administrator/index.php /doku.php?do=admin
    /?aktion=loeschen /?page=delete /?r=post/delete /?news[action]=edit /del_post.php /deleteproduct.php
    /admin123/""".split(),
)
def test_addresses_that_act_only_with_a_sign_in(path):
    assert (ANYONE.ruling(SITE + path), MEMBER.ruling(SITE + path).reason) == (None, Reason.ACTION)


@pytest.mark.parametrize(
    "path",
    """/administration/approved-suppliers /help/how-to-delete-your-account /cancellation-policy /editorial /team/mark
    /author/admin/ /docs/admin/users /docs/csrf/introduction /list?pageToken=abc /casa-del-sol?x=1 /whats-new
    /subscribe /subscribe?plan=family /vote/2024 /cart /search?q=delete /list?sort=votes /x?action=view /homes?mode=buy
    /x?action=editorial /watch?v=1 /archive/2023 /icons/delete.png /list?new_page=2 /publishers
    /ad?id_annonce=1 /ad?annonce=2 /poll?action=vote_results /wiki?title=Delete
    /login?next=/posts/1/edit /bags?add_ons""".split(),
)
def test_addresses_of_pages(path):
    assert MEMBER.ruling(SITE + path) is None


@pytest.mark.parametrize("path", ["/post-new.php", "/?page=admin"])
def test_an_editor_is_not_opened_in_the_user_s_name(path):
    assert (acts_by_address(SITE + path, ANYONE), acts_by_address(SITE + path, MEMBER).rule) == (None, "editor")


@pytest.mark.parametrize(
    ("deed", "caution", "rule", "evidence"),
    [
        (Deed(f"{SITE}/?add-to-cart=1"), Caution.ANYONE, "public-command", "its address has add-to-cart="),
        (Deed(f"{SITE}/posts/7/delete"), Caution.SIGNED_IN, "acts-by-address", "its address has /delete"),
        (Deed(label="Title\nLog out"), Caution.SIGNED_IN, "signs-out", "its label has Log out"),
        (Deed(label="Jetzt kaufen"), Caution.PRESS, "call-to-action", "its label has Jetzt kaufen"),
        (Deed(f"{SITE}/follow/7"), Caution.PRESS, "calls-a-change", "its address has follow"),
        (Deed(f"{SITE}/a", "", "POST", b"op=setColour"), Caution.POST, "calls-a-write", "its request has setColour"),
    ],
)
def test_a_sign_counts_from_its_caution_on_and_is_named(deed, caution, rule, evidence):
    rulings = [acts(deed, each) for each in Caution]
    assert [bool(each) for each in rulings] == [each >= caution for each in Caution]
    assert (rulings[caution].rule, rulings[caution].evidence) == (rule, evidence)


def test_an_administration_area_is_open_to_a_seed_in_it_and_its_commands_are_not():
    harm = Harm.of(True, [f"{SITE}/shop/admin/"])
    refused = {path: bool(harm.ruling(SITE + path)) for path in ("/shop/admin/a", "/shop/admin/a/edit", "/admin/")}
    assert refused == {"/shop/admin/a": False, "/shop/admin/a/edit": True, "/admin/": True}
    assert MEMBER.ruling("http://admin.site.test/")
    assert not Harm.of(True, ["http://admin.site.test/"]).ruling("http://admin.site.test/a")


@pytest.mark.parametrize(
    "label",
    "Delete|Restore this revision|Approve|Publish now|Edit page|Mark all as read|× Remove|Title\nCancel order"
    "|Move to trash|Yes, delete|Als gelesen markieren|Marcar como leído"
    "|Beitrag löschen|Supprimer le message|Eliminar|Удалить запись|記事を削除|删除文章".split("|"),
)
def test_labels_that_act(label):
    assert (ANYONE.ruling(label=label), MEMBER.ruling(label=label).reason) == (None, Reason.ACTION)


@pytest.mark.parametrize(
    "label",
    [
        "Log out",
        "Log me out",
        "Log out (Jane Mary Doe)",
        "Sign out (ann)",
        "Se déconnecter",
        "Cerrar sesión",
        "ログアウト",
    ],
)
def test_labels_that_sign_out(label):
    assert MEMBER.ruling(label=label).reason == Reason.LOGOUT


@pytest.mark.parametrize(
    "label",
    "Approved suppliers|Deleted scenes|Mark Twain|How to delete an account|Restore old oak furniture|Editors"
    "|Del Monte|Gelöschte Szenen|編集部からのお知らせ|".split("|"),
)
def test_labels_of_pages(label):
    assert MEMBER.ruling(label=label) is None


def signs(body, page="/"):
    return {link.url.removeprefix(SITE): link.sign for link in read_html(body, SITE + page).content.links}


@pytest.mark.parametrize(
    ("attributes", "sign"),
    [
        ('data-method="POST"', Sign.POSTS),
        ('data-turbo-method="delete" data-turbo-confirm="Sure?"', Sign.POSTS),
        ('hx-delete="/x"', Sign.POSTS),
        ('data-confirm="Sure?"', Sign.ACTS),
        ("onclick=\"return confirm('Sure?')\"", Sign.ACTS),
        ('class="button confirm"', Sign.ACTS),
        ('data-toggle="confirmation"', Sign.ACTS),
        ("onclick=\"return frage('Wirklich?')\"", Sign.ACTS),
        ('onclick="document.post_5.submit(); return false"', Sign.POSTS),
        ('data-method="get"', None),
        ('data-payment-method="card" class="confirmed" onclick="track()" hx-get="/x"', None),
    ],
)
def test_markup(attributes, sign):
    assert signs(f'<a href="/x" {attributes}>Go</a>') == {"/x": sign}


def test_a_plain_token_acts_unless_it_is_a_signature_or_a_session_id():
    files = ("/a.pdf?token=1", "/get?file=a.docx&token=2", "/download/7?token=3")
    acting = ("/x?token=4", "/user/ann.lee?token=5", "/x?do=delete&file=a.pdf&token=6")
    assert signs(links(*files, *acting)) == dict.fromkeys(files) | dict.fromkeys(acting, Sign.ACTS)
    five = [f"/{number}?token=s" for number in range(5)]
    assert set(signs(links(*five, "/other")).values()) == {None}
    assert set(signs(links(*five[:4])).values()) == {Sign.ACTS}
    assert signs(links(*five, *"abcde"))[five[0]] is Sign.ACTS
    assert signs(links(five[0]), page="/home?token=s") == {five[0]: None}
