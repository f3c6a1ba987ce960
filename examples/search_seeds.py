"""Start from a web search instead of a URL: python examples/search_seeds.py SEARXNG_URL KEYWORD.

In place of the URL of a SearXNG server, `auto` asks public engines and needs no key.
"""

import argparse

from longinus import LonginusError, hunt

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("engine")
parser.add_argument("keyword")
parser.add_argument("--allow-private", action="store_true", help="follow results that are on a private network")
given = parser.parse_args()

try:
    # With no URL, the hunt reads what the search finds, and the pages that those link to.
    with hunt(given.keyword, search=given.engine, search_results=5, allow_private=given.allow_private) as hits:
        for hit in hits:
            print(f"{hit.title}: {'one link from a result' if hit.hops else 'a search result'}")
except LonginusError as error:  # such as a search that finds nothing
    raise SystemExit(error) from None

print(f"{hits.summary.hits} hits. Complete: {hits.summary.complete}")
