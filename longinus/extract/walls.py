"""Tells a page from a wall that stands in its place: a bot check, a sign-in form or a demand for consent.

A wall says little else. So an article about captchas, and a page with a cookie banner or a sign-in box, are pages.
"""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser

from longinus import urls
from longinus.extract.text import lines
from longinus.late_pattern import late_pattern
from longinus.model import Content, Gap, Reason, Traits
from longinus.rules.measures import LONGEST_FORM, LONGEST_WALL
from longinus.rules.words import listed, phrases, split

BOT_CHECK = Gap(Reason.BLOCKED, "a bot check stands in front of the page; ask the site's owner to let Longinus in")
SIGN_IN = Gap(Reason.LOGIN, "the site asks for a sign-in; pass --cookies, --auth or --header")
CONSENT = Gap(Reason.BLOCKED, "the site asks for consent first; give it in a browser and pass --cookies")
LOCKED = Gap(Reason.LOGIN, "a part of it is locked; enter its password in a browser and pass --cookies")

_EXCLAMATION = late_pattern(r"^\W*(?:oops|whoops|oups|ups|hoppla|vaya|упс|ой)\W+", re.I)
_CHALLENGE_CODE = late_pattern(
    r"_cf_chl_opt|/challenge-platform/\w/\w/orchestrate/|captcha-delivery\.com/(?:c|i)\.js|id=.px-captcha|cf-browser-veri"
    r"|incapsula incident id|id=.main-iframe.[^>]*_incapsula_resource|/\.well-known/sgcaptcha|id=.anubis_challenge"
    r"|window\.gokuprops|/errors/validatecaptcha|sec-if-cpt-container|check\.ddos-guard\.net"
    r"|the requested url was rejected\. please consult[\s\S]{0,200}support id"
)
_CHALLENGE_TITLE = late_pattern(
    r"(?:just a moment|one more step|attention required|access denied|security check|human verification|bot check"
    r"|robot check|are you (?:a )?(?:human|robot)|pardon our interruption|checking your browser|captcha|ddos-guard"
    r"|(?:please )?verify (?:that )?you are (?:a )?human|access to this page has been denied)\W*(?:[|–-].*)?",
    re.I,
)
_CHALLENGE_WORDS = late_pattern(
    r"(?:verify|verifying|confirm|prove)(?: that)? you(?: are|['’]re) (?:a human|human|not a (?:ro)?bot)"
    r"|checking (?:your browser|if the site connection)|unusual traffic|complete the (?:captcha|security check)"
    r"|think you were a bot|enable javascript and cookies|you don['’]t have permission to access|you have been blocked",
    re.I,
)
_SIGN_IN_WORDS = late_pattern(
    r"\b(?:authenticat\w+|anmeld\w+|members only|password (?:required|protected)|session (?:has )?expired)\b", re.I
)
_SIGN_IN_URL = late_pattern(
    r"^https?://(?:login|signin|sso|auth|accounts|idp)\.|/(?:\w+[-_])?(?:log|sign)[-_]?(?:in|on)(?:\.\w+)?(?:[/?#;]|$)"
    r"|/(?:sso|saml2?|authorize|servicelogin|sessions?/new)(?:[/?]|$)",
    re.I,
)
_CONSENT_URL = late_pattern(
    r"^https?://(?:consent|guce)\.|/(?:cookie[-_]?|collect)?(?:consent|wall)(?:\.\w+)?(?:[/?]|$)", re.I
)
_BROKERS = late_pattern(
    r"(?:^|\.)(?:sedo|dan|afternic|hugedomains|buydomains|domainmarket|brandbucket|undeveloped|forsale\.godaddy)\.com$"
)
_CONSENT_TITLE = late_pattern(
    r"before you continue|(?:we value|we care about) your privacy|(?:cookie|privacy) (?:consent|wall)|consent required"
    r"|your privacy choices|bevor sie|avant de continuer|antes de continuar",
    re.I,
)
_CONSENT_WORDS = late_pattern(r"cookie|consent|privacy|personal data|einwillig|datenschutz", re.I)
_ACCEPT = late_pattern(r"accept|agree|allow|akzeptier|zustimm|acept|accett|akkoord", re.I)
_NOT_FOR_SEARCH = "form:not([role=search], :has(input:is([type=search], [name=q], [name=s]))) :is(input, button)"
_ASKS_FOR_PASSWORD = late_pattern(r"\bpassword\b|^protected:", re.I)
_FURNITURE = "form, nav, header, footer, aside, dialog, [role=dialog], [role=navigation]"


def wall_at(url: str) -> Gap | None:
    """The wall that a redirect to `url` suggests, for when we may not go and look."""
    return SIGN_IN if _SIGN_IN_URL.search(url) else CONSENT if _CONSENT_URL.search(url) else None


def is_offered_for_sale(asked: str, url: str) -> bool:
    """Whether a redirect leads from a domain to the page on which a broker sells it."""
    there = urls.split(url)
    return bool(_BROKERS.search(there.site)) and not _BROKERS.search(urls.split(asked).site)


def is_sent_to_sign_in(asked: str, url: str, text: str) -> bool:
    """A redirect is a sign of its own, since many a sign-in page has no password field, or not even a form."""
    return wall_at(url) == SIGN_IN != wall_at(asked) and len(text) < LONGEST_FORM


def locked(tree: LexborHTMLParser, text: str) -> Gap | None:
    """A locked post asks for a password and for no name, while the rest of its page is there to read."""
    for form in tree.css('form:has(input[type="password" i])'):
        fields = form.css("input:not([type=hidden i], [type=submit i], [type=checkbox i], [type=button i])")
        named = "post_password" in (fields[0].attributes.get("name") or "")
        if len(fields) == 1 and (named or phrases("walls", "locked").search(text)):
            return LOCKED
    return None


def not_found_lines(content: Content, traits: Traits) -> frozenset[str]:
    """Its title and its headings that say so, and nothing else."""
    is_one_line = len(content.text) < 100 and not traits.headings
    top = [content.title, *traits.headings, *(content.text.split("\n")[:2] if is_one_line else ())]
    return frozenset(filter(is_not_found, top))


def is_not_found(line: str) -> bool:
    return any(
        phrases("walls", "not_found").fullmatch(_EXCLAMATION.sub("", part).strip(" .!¡…。！"))
        for part in re.split(r" [|–—·»-] |: ", line)
        if len(part) < 120
    )


def wall(tree: LexborHTMLParser, lowered: str, url: str, title: str, text: str, traits: Traits) -> Gap | None:
    """`tree` has its blocks marked, and is used up."""
    if len(text) > LONGEST_WALL:
        return None
    if len(text) < LONGEST_FORM and _is_bot_check(lowered, title, text):
        return BOT_CHECK
    if "<input" not in lowered and "<button" not in lowered and "consent" not in lowered:
        return None
    heading = "\n".join([title, *(lines(node.text()) for node in tree.css("h1:not(aside h1, dialog h1)")[:1])])
    if _is_consent(tree, url, title, heading, text):
        return CONSENT
    return SIGN_IN if _is_sign_in(tree, url, heading, traits) else None


def _is_bot_check(lowered: str, title: str, text: str) -> bool:
    if _CHALLENGE_CODE.search(lowered):
        return True
    is_a_form = re.search(r"<textarea|<input[^<>]*email", lowered)
    widget = not is_a_form and any(name in lowered for name in ("g-recaptcha", "h-captcha", "cf-turnstile"))
    signs = [bool(_CHALLENGE_TITLE.fullmatch(title)), bool(_CHALLENGE_WORDS.search(text[len(title) :])), widget]
    return sum(signs) >= 2


def _is_consent(tree: LexborHTMLParser, url: str, title: str, heading: str, text: str) -> bool:
    if not _CONSENT_WORDS.search(text):
        return False
    buttons = [lines(node.text()) or node.attributes.get("value") or "" for node in tree.css("button, input, a")]
    if not any(len(label) < 40 and _ACCEPT.search(label) for label in buttons):
        return False
    other = sum(
        len(line)
        for line in text[len(title) :].split("\n")
        if not (_CONSENT_WORDS.search(line) or _CONSENT_TITLE.search(line) or line in "".join(buttons))
    )
    named = _CONSENT_URL.search(urls.canonical(url)) or _CONSENT_TITLE.search(title)
    if named:
        return other < 1000
    return other == 0 and bool(_CONSENT_TITLE.search(heading))


def _is_sign_in(tree: LexborHTMLParser, url: str, heading: str, traits: Traits) -> bool:
    passwords = tree.css('input[type="password" i]')
    at_sign_in, titled = bool(_SIGN_IN_URL.search(url)), _says_sign_in(heading)
    # Some forms ask for the name first, and for the password on the next page.
    if not passwords and not (at_sign_in and titled and tree.css_first(_NOT_FOR_SEARCH)):
        return False
    for node in reversed(tree.css(_FURNITURE)):
        # Some frameworks wrap the whole page in one form.
        if node.tag != "form" or len(node.text()) < 400:
            node.decompose(recursive=False)
    prose = lines(tree.body.text()) if tree.body else ""
    if at_sign_in or titled:
        return len(prose) < 600
    headings = [lines(node.text()) for node in tree.css("h1, h2, h3")]
    # Its first sentence asks for the password, or else it has only headings, of which one does.
    opening = [line for line in prose.split("\n") if line not in headings][:1] or headings
    asks = any(_says_sign_in(line) or _ASKS_FOR_PASSWORD.search(line) for line in opening)
    return traits.asks_for_password and (not prose or (len(prose) < 200 and asks))


def _says_sign_in(text: str) -> bool:
    words = split(text)
    runs = {"".join(words[start : start + length]) for start in range(len(words)) for length in (1, 2)}
    return bool(runs & listed("commands", "sign_in") or _SIGN_IN_WORDS.search(text))
