"""A ceiling for static sites: one connection, our parser, and no rules.

python -m benchmarks.peers.bare_loop KEYWORDS URL
"""

from __future__ import annotations

import http.client
import sys
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from benchmarks.peers import Tally


def main(keywords: str, seed: str) -> None:
    tally, queue, connection = Tally(keywords, seed), [seed], http.client.HTTPConnection(urlsplit(seed).netloc)
    for url in queue:
        connection.request("GET", urlsplit(url).path)
        response = connection.getresponse()
        tree = LexborHTMLParser(response.read().decode())
        if response.status == 200:
            queue += tally.note(url, tree.text(), (link.attributes["href"] or "" for link in tree.css("a[href]")))


if __name__ == "__main__":
    main(*sys.argv[1:])
