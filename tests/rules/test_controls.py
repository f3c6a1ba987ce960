"""What a control is for."""

import pytest

from longinus.rules.controls import Facts, Purpose, purpose_of, says_it_acts

ACTING = (
    "Buy now|Add to basket|Jetzt kaufen|S’abonner|Отправить|カートに入れる|点赞|Like (12)|OK|Yes, I am 18|Order now"
)
HARMLESS = "Deleted scenes|Postcode|Order history|Annual report|Book reviews|Sender details|Can I cancel?|Likely costs"


@pytest.mark.parametrize("label", [*ACTING.split("|"), *HARMLESS.split("|")])
def test_words_that_act_count_only_as_commands(label):
    assert says_it_acts(label) == (label in ACTING.split("|"))


@pytest.mark.parametrize(
    ("facts", "purpose"),
    [
        (Facts("button", "Mehr laden"), Purpose.MORE),
        (Facts("button", "Lisää", names="btn load-more"), Purpose.MORE),
        (Facts("button", "More", popup=True), Purpose.OPENER),
        (Facts("button", "Buy more"), Purpose.ACTS),
        (Facts("button", "Delete", expanded=False), Purpose.OPENER),
        (Facts("button", "Next", around="pagination"), Purpose.NEXT_PAGE),
        (Facts("button", "Next", beside="Previous Page 1 of 9 Next"), Purpose.NEXT_PAGE),
        (Facts("button", "Next", beside="Back Step 1 of 3 Next"), Purpose.STEP),
        (Facts("button", "Next", submits="typing", around="pager"), Purpose.ACTS),
        (Facts("button", "3", around="pagination"), Purpose.PAGE),
        (Facts("button", "3", around="star-rating"), Purpose.ACTS),
        (Facts("button", "Reject", box="cookie-banner"), Purpose.DISMISS),
        (Facts("button", "Reject"), Purpose.ACTS),
        (Facts("button", "Elfogadom", box="cookie-banner"), Purpose.ACTS),
        (Facts("button", "Accept and close", names="close", box="We use cookies"), Purpose.ACTS),
        (Facts("button", "Elfogadom"), Purpose.UNKNOWN),
        (Facts("button", "Accept necessary", box="cookie-banner"), Purpose.DISMISS),
        (Facts("button", "Accept essential and optional", box="cookie-banner"), Purpose.ACTS),
        (Facts("button", "Igen", box="alertdialog\nBiztos?"), Purpose.ACTS),
        (Facts("button", "Kosárba", names="btn add-to-cart"), Purpose.ACTS),
        (Facts("button", "Weiter", around="page"), Purpose.STEP),
        (Facts("button", "3", around="page-numbers"), Purpose.PAGE),
        (Facts("a", "3", around="datepicker pages"), Purpose.UNKNOWN),
        (Facts("button", "+", "plus"), Purpose.UNKNOWN),
        (Facts("button", "Mehr Infos anfordern"), Purpose.ACTS),
        (Facts("button", "Tetszik", expanded=False, toggles=True), Purpose.OPENER),
        (Facts("button", "Viestit", names="dropdown-toggle", expanded=False), Purpose.OPENER),
        (Facts("span", "", names="rate-item"), Purpose.ACTS),
        (Facts("select", "Euro", names="exchange-rate", option=1), Purpose.CHOICE),
        (Facts("button", "2", around="ratings pagination"), Purpose.PAGE),
        (Facts("button", "", names="copybtn"), Purpose.IDLE),
        (Facts("div", "Prices", names="tabs__item", selector="div.tabs__item"), Purpose.TAB),
        (Facts("div", "Board A", names="tabs__item icon-close", selector="div.tabs__item"), Purpose.TAB),
        (Facts("div", "", names="tabs__new-tab", selector="div.tabs__new-tab"), Purpose.OPENER),
        (Facts("div", "Uusi taulu", names="tab-add", selector="div.tab-add"), Purpose.OPENER),
        (Facts("button", "New arrivals", names="tab tab-new", selector="#tab-new"), Purpose.TAB),
        (Facts("span", "×", names="tab-icon"), Purpose.OPENER),
        (Facts("button", "", role="tab", icon="home"), Purpose.TAB),
        (Facts("button", "New arrivals", role="tab", names="tab-new"), Purpose.TAB),
        (Facts("button", "", role="tab", icon="AddIcon"), Purpose.OPENER),
        (Facts("button", "+", role="tab"), Purpose.OPENER),
        (Facts("button", "翌月"), Purpose.STEP),
    ],
)
def test_purposes(facts, purpose):
    assert purpose_of(facts) is purpose


def row(labels, marked="", **shared):
    return [Facts("button", label, selected=label == marked, **shared) for label in labels.split()]


@pytest.mark.parametrize(
    ("buttons", "purpose"),
    [
        (row("1 2 3", around="pagination"), Purpose.PAGE),
        (row("1 2 3", around="page-numbers"), Purpose.PAGE),
        ([Facts("button", "1", names="page"), *row("2 3")], Purpose.PAGE),  # aria-current
        (row("‹ 2 3 ›"), Purpose.PAGE),
        (row("1 2 3 40", beside="1 2 3 … 40"), Purpose.PAGE),
        (row("1 2 3", spoken="Zu Seite 2"), Purpose.PAGE),
        (row("1 2 3 4 5", marked="3"), Purpose.NUMBER),
        (row("1 2 4 5"), Purpose.NUMBER),
        (row("1 2 5 10"), Purpose.NUMBER),
        (row("1 2 3 4 5", beside="1 2 3 4 5 Your mark: 3/5"), Purpose.NUMBER),
        (row("1 2 3 4 5", around="page content"), Purpose.NUMBER),
        (row("0 1 2 3 4 5 6 7 8 9 10 Next"), Purpose.NUMBER),
        (row("1 2 3 4 5", around="page-feedback"), Purpose.ACTS),
        (row("1 2 3", around="calendar"), Purpose.UNKNOWN),
        (row("1 2 3 4 5", marked="3", submits="post"), Purpose.ACTS),
    ],
)
def test_a_row_of_numbers_is_a_pager_only_if_the_page_shows_it(buttons, purpose):
    assert purpose_of(buttons[1], buttons) is purpose
