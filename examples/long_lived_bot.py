"""A bot that is changed between its runs, and then asked: python examples/long_lived_bot.py [URL]."""

import sys
from contextlib import nullcontext

from longinus import ONLY_ORIGIN_DOMAIN, Longinus, load_bot_from_save, open_save
from longinus.cli.demo import demo_site


def note(hit):
    """A loaded bot calls this as the script has it now, and not as it was when the bot was saved."""
    print(f"  {hit.keyword} in {hit.title}")


def skip_the_shop(url):
    return "shop" in url


def about_first(url, text, parent):
    """The highest is read first."""
    return 1 if "about" in text.lower() else 0


with nullcontext(sys.argv[1]) if sys.argv[1:] else demo_site() as url:
    print("January: one link deep, and not the shop")
    bot = Longinus("archivist", when_find=note, save_bot=True)
    bot.setup(depth=1, bonus_when_match=0, strategy=ONLY_ORIGIN_DOMAIN)
    bot.set_filter(skip_the_shop)
    bot.set_priority(about_first)
    bot.set_url(url)
    bot.start("Beanstalk")

    print("February: another keyword, which is looked for in the saved texts")
    bot = load_bot_from_save(bot.save_path)
    bot.start(["Beanstalk", "popcorn"])

    print("March: deeper, and the shop too. No page is read twice")
    bot = load_bot_from_save(bot.save_path)
    bot.setup(depth=3)
    bot.set_filter(lambda url: False)
    bot.start()

save = open_save(bot.save_path)
for hit in save.grep("wholesale", sort="relevance", max_hits=1):
    print(f"Most about wholesale: {hit.title}")
print(f"{save.summary.hits} hits in {save.summary.pages['read']} pages. Complete: {save.summary.complete}")
bot.save_path.unlink()
