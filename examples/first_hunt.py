"""Find a word on a site: python examples/first_hunt.py [URL]. Without a URL it hunts the bundled demo site."""

import sys
from contextlib import nullcontext

from longinus import hunt
from longinus.cli.demo import demo_site

with nullcontext(sys.argv[1]) if sys.argv[1:] else demo_site() as url, hunt("Beanstalk", url) as hits:
    for hit in hits:
        print(f"{hit.title}: {hit.snippets[0]}")

# Only if the hunt is complete does "no hit" mean that a page does not have the word.
print(f"{hits.summary.hits} hits in {hits.summary.pages['read']} pages. Complete: {hits.summary.complete}")
