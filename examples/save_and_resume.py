"""Stop a hunt early, and go on with it from its save: python examples/save_and_resume.py [URL]."""

import sys
from contextlib import nullcontext

from longinus import ONLY_ORIGIN_DOMAIN, Longinus, load_bot_from_save
from longinus.cli.demo import demo_site


def show(url, keyword, full_text, title):
    print(f"  {keyword} in {title}")


with nullcontext(sys.argv[1]) if sys.argv[1:] else demo_site() as url:
    bot = Longinus("rebrand", when_find=show, save_bot=True)
    bot.setup(strategy=ONLY_ORIGIN_DOMAIN, max_pages=3)  # Ctrl-C or a crash leaves a save too
    bot.set_url(url)
    summary = bot.start("Beanstalk")
    print(f"Stopped after {summary.pages['read']} pages, and saved as {bot.save_path.name}")

    # This could be another program on another day: the save has the keywords, the queue and the callback.
    summary = load_bot_from_save(bot.save_path).start()
    print(f"{summary.hits} hits in {summary.pages['read']} pages. Complete: {summary.complete}")

bot.save_path.unlink()
