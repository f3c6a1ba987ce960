"""Choose what happens to a hit, and which pages to skip: python examples/callback_and_filter.py [URL]."""

import sys
from contextlib import nullcontext

from longinus import ONLY_ORIGIN_DOMAIN, Longinus
from longinus.cli.demo import demo_site


def show(hit):
    heading = hit.soup.find("h1")  # BeautifulSoup of the page as it was rendered
    print(f"{hit.keyword} is under the heading {heading.text if heading else hit.title!r}")


def is_news(url):
    """True means: do not visit. Old news may keep the old name."""
    return "/news" in url


with nullcontext(sys.argv[1]) if sys.argv[1:] else demo_site() as url:
    bot = Longinus("rebrand")
    bot.setup(depth=2, strategy=ONLY_ORIGIN_DOMAIN)
    bot.set_url(url)
    bot.set_callback(show)
    bot.set_filter(is_news)
    summary = bot.start(["Beanstalk", "popcorn"])

print(f"{summary.hits} hits. Pages skipped by the filter: {summary.reasons.get('filter', 0)}")
