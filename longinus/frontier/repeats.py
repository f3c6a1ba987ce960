"""What each family of addresses has brought, and its pools of links that wait. `rules/repeats.py` has the rules."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from longinus import urls
from longinus.frontier.own_text import OwnText, PageText
from longinus.frontier.queue import Outlink
from longinus.frontier.sessions import slots
from longinus.model import Reason, Ruling, State, shell_word
from longinus.rules import repeats
from longinus.rules.families import DATE, PATH, AddressEcho, FamilyAddress, in_family, is_dated, nearest_steps
from longinus.rules.measures import LITTLE
from longinus.rules.repeats import ANY, MIXES, FamilyLink, RepeatRule
from longinus.store.database import Database

_BATCH = 48  # tries of one pool at a time, which keeps a host's workers busy
_LATER = 10  # in rank, which counts fields: simple links are tried first, and those of fruitful pages before all
_LIST = 12  # links that are alike make a list, and fewer a row of filters
_GROWN, _CROWD = 100, 500  # a family that has had so many fruitful mixes, while so many more wait, will hardly run dry

_ENDLESS = "Most of the queue is addresses like %s, which may have no end. To leave them out, pass --exclude %s"

Waiting = dict[str, Ruling]  # the links of a page that are not followed at once

log = logging.getLogger("longinus")


class Repeats:
    def __init__(self, database: Database, own_text: OwnText, is_settled: Callable[[str], bool]) -> None:
        """`is_settled(url)`: it is known, and waits in no pool."""
        self._database, self._own_text, self._is_settled = database, own_text, is_settled
        self.hosts = {host for (host,) in database.execute("SELECT DISTINCT host FROM pools")}  # with links that wait
        self._growth, self._warned = Counter[str](), False

    def sort(self, start: str, url: str, said: PageText, offered: Iterable[Outlink], queries: bool) -> Waiting:
        """Takes in the page at `url`, which was asked for as `start`. `queries`: some of its links have one."""
        plainly_fruitful = not is_variant(url) and sum(map(len, said.new)) >= LITTLE
        if plainly_fruitful and not self.hosts and not queries:
            return {}  # as most pages are
        here, links = in_family(url), list(offered)
        targets = [link.url for link in links]
        fresh = [each for each in targets if not self._is_settled(each)]
        recombined = set() if plainly_fruitful else self._recombined(url, targets)
        fruitful = plainly_fruitful or self._has_news(url, said, links, set(fresh), recombined)
        sql = "SELECT pool, fruitless, along FROM members WHERE url = ? AND waiting = 0"
        pool, fruitless, along = self._database.execute(sql, (start,)).fetchone() or (None, 0, ANY)
        self._account(url, pool, fruitful)
        if fruitful and not here.is_dated:  # only a query can filter or sort it
            fresh, recombined = [each for each in fresh if "?" in each and in_family(each).family == here.family], set()
        steps = nearest_steps(here, along, targets) if fresh else {}
        page = FamilyLink(here, here, 0 if fruitful else fruitless + 1, along)
        waiting = {}
        for each in fresh:
            link = page._replace(target=in_family(each), step=steps.get(each), mixes_paths=each in recombined)
            if ruling := self._sort_link(each, link, page_has_id=bool(slots(url))):
                waiting[each] = ruling
        return waiting

    def _has_news(self, url: str, said: PageText, links: list[Outlink], fresh: set[str], recombined: set[str]) -> bool:
        family = in_family(url).family
        outward = fresh - recombined
        if slots(url):  # a link is no news for having another id, if the page's own address has one too
            outward = {each for each in outward if not slots(each)}
        echo = AddressEcho(url, (link.label for link in links))
        texts = [
            echo.removed(line) for line in (*said.new, *(line for link in links for line in link.label.split("\n")))
        ]
        texts += [echo.removed_from_link(each) for each in outward if in_family(each).family != family]
        texts += map(echo.removed_from_link, _listed(in_family(url), fresh))
        return bool(self._own_text.new_of(f"{urls.split(url).site} news", texts))

    def _recombined(self, url: str, targets: list[str]) -> set[str]:
        """The links of a page whose path takes filters. /shop/red/ is one if it links to /shop/red/wool/ and
        /shop/wool/ is a page too, and so for a few more."""
        near, ours = [each for each in targets if _is_near(each, url)], urls.split(url).path.split("/")

        def adds_a_filter(link: str) -> bool:
            parts = urls.split(link)
            added = "/".join(part for part in parts.path.split("/") if part not in ours) + "/" * link.endswith("/")
            starts = ("/".join(ours[:end]) for end in range(2, min(len(urls.segments(url)), 5) + 1))
            return any(self._is_settled(f"{parts.origin}{start}/{added}") for start in starts)

        deeper = [each for each in near if len(urls.segments(each)) > len(urls.segments(url))]
        # A site that answers every address alike leads from /news/ to /news/news/, and so on.
        grows = any(len(set(parts := urls.segments(each))) < len(parts) for each in deeper)
        return set(near) if grows or sum(map(adds_a_filter, deeper[:8])) >= 3 else set()

    def _account(self, url: str, pool: str | None, fruitful: bool) -> None:
        """A fruitful page earns tries for its pool and its family's mixes. A list read again in vain spends those."""
        mixes = self._pool(url, in_family(url).family, MIXES) if "?" in url else None
        if not fruitful:
            if pool and _rule_of(pool) is repeats.PAGES:
                spend = "UPDATE pools SET idle = idle + 1 WHERE name = ? AND patience - idle > ?"
                self._database.execute(spend, (mixes, MIXES.earned))
            return
        self.watch_growth(url)
        for name in filter(None, {pool, mixes}):
            rule = _rule_of(name)
            earn = "UPDATE pools SET idle = min(idle, max(idle - ?, patience - ?)) WHERE name = ?"
            self._database.execute(earn, (rule.earned, rule.most, name))

    def _sort_link(self, url: str, link: FamilyLink, page_has_id: bool) -> Ruling | None:
        """Adds what the family has shown to the evidence, and notes how the link was reached."""
        (family, fields), site = link.target, urls.split(url).site
        added = fields - link.page.fields if link.is_inside else fields
        names = sorted(name for name, _ in added)
        is_new = "?" not in url or bool(self._own_text.new_of(f"{family} values", map("=".join, added)))
        points = {f"{each} {min(added)}": each[0] for each in sorted(fields - added)} if link.step else {}
        unread = [points[each] for each in self._own_text.new_of(f"{family} steps", points)]
        link = link._replace(
            has_query="?" in url,
            has_new_value=is_new or len(fields) == 1 or not {DATE, PATH}.isdisjoint(names),
            is_new_step=bool(unread),
            passes_an_id_on=page_has_id and any(slot.name.endswith("/") for slot in slots(url)),
        )
        kin = f"{family if link.is_inside else site}?{'&'.join(names)}"
        if rule := repeats.held_by(link):
            subjects = {repeats.VALUES: kin, repeats.PATHS: site, repeats.PAGES: "?".join([family, *unread[:1]])}
            return self._hold(url, link, rule, subjects.get(rule, family))
        if link.page.fields and fields and (link.is_inside or link.fruitless):
            along = link.step.along if link.step else ANY
            self._database.put("members", url, self._pool(url, kin, repeats.VALUES), link.fruitless, along, False, 0)
        return None

    def _hold(self, url: str, link: FamilyLink, rule: RepeatRule, subject: str) -> Ruling:
        evidence = rule.evidence.format(subject)
        if rule.patience:
            pool, rank = self._pool(url, subject, rule), len(link.target.fields) + len(urls.segments(url))
            row = (url, pool, link.fruitless, None, True, rank + _LATER if link.fruitless else rank)
            self._database.add("members", *row)
            if link.step and rule is repeats.PAGES:
                self._database.put("members", *row[:3], link.step.along, *row[4:])
                if not link.fruitless:  # the page after a fruitful one is always read
                    self._database.execute("UPDATE pools SET idle = idle - 1 WHERE name = ?", (pool,))
            self.hosts.add(urls.split(url).host)
            evidence += f", and such links are left once about {rule.patience} tries have brought nothing new"
        return Ruling(rule.name, State.EXCLUDED, Reason.REPEAT, evidence, "--repeats", urls.pattern(url))

    def _pool(self, url: str, subject: str, rule: RepeatRule) -> str:
        host = urls.split(url).host
        self._database.add("pools", name := f"{host} {subject} {rule.name}", host, rule.patience, 0)
        return name

    def next_tries(self, host: str) -> list[str]:
        """The links that are to be tried, now that the host has nothing else. With none, its families are spent."""
        execute, tries = self._database.execute, list[str]()
        pools = (
            "SELECT name, min(patience - idle, ?) FROM pools WHERE host = ? AND idle < patience AND (patience = ?) = ? "
            "AND EXISTS (SELECT 1 FROM members WHERE pool = name AND waiting = 1)"
        )
        waiting = "FROM members m JOIN urls u ON u.url = m.url WHERE pool = ? AND waiting = 1 AND reason = 'repeat'"
        for of_mixes in (False, True):  # mixes go last, since most of them show what the others have by then shown
            for pool, room in execute(pools, (_BATCH, host, MIXES.patience, of_mixes)).fetchall():
                picked = execute(f"SELECT u.url {waiting} ORDER BY m.rank, u.id LIMIT ?", (pool, room)).fetchall()
                self._database.execute_many("UPDATE members SET waiting = 0 WHERE url = ?", picked)
                execute("UPDATE pools SET idle = idle + ? WHERE name = ?", (len(picked), pool))
                tries += [url for (url,) in picked]
            if tries:
                return tries
        self.hosts.discard(host)
        return []

    def watch_growth(self, url: str) -> None:
        """Tells the user once of a family that keeps bringing news, which no rule can stop."""
        if self._warned or len(urls.parameters(url)) < 2:
            return
        self._growth[path := url.partition("?")[0]] += 1
        waiting = "SELECT count(*) FROM urls WHERE url BETWEEN ? AND ? AND (state = 'queued' OR reason = 'repeat')"
        if self._growth[path] % _GROWN == 0 and self._database.one(waiting, f"{path}?", f"{path}@") > _CROWD:
            self._warned = True
            log.warning(_ENDLESS, url[:200], shell_word(urls.pattern(url) + r"\?"))


def _rule_of(pool: str) -> RepeatRule:
    return repeats.RULES.get(pool.rpartition(" ")[2], MIXES)


def is_variant(url: str) -> bool:
    """Whether it has a query or a date, as the members of endless families do."""
    return "?" in url or is_dated(url)


def _is_near(url: str, page: str) -> bool:
    """Whether a link stays in the page's part of the site, as one to another filter in a path would."""
    if "?" in url or urls.split(url).site != urls.split(page).site or is_dated(url):
        return False
    theirs, ours = urls.segments(url), urls.segments(page)
    return len(theirs) > 1 and bool(ours) and len(set(ours) - set(theirs)) <= (len(ours) > 1) and theirs[0] == ours[0]


def _listed(here: FamilyAddress, targets: Iterable[str]) -> list[str]:
    """On a site that is all one script, a list's links are in its own family: many alike, and none of them a filter."""
    alike = defaultdict(list)
    for url in targets:
        there = in_family(url)
        if "?" in url and there.family == here.family and not there.is_dated and len(there.fields - here.fields) > 1:
            for field in there.fields:
                alike[there.fields - {field}].append(url)
    return [url for each in alike.values() if len(each) >= _LIST for url in each]
