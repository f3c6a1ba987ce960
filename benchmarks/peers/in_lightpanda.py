"""Lightpanda, driven by the fewest DevTools commands that do the job, since a client library would cost more than it.

python -m benchmarks.peers.in_lightpanda KEYWORDS URL TABS
"""

from __future__ import annotations

import asyncio
import itertools
import socket
import sys
from contextlib import suppress
from typing import Any

import aiohttp
from lightpanda import CDPServer

from benchmarks.peers import READ, WAIT_MS, Tally

_PAGE_SECONDS = 30  # as in Playwright, and in Longinus


class Tab:
    """One connection, which to Lightpanda is a browser with one page."""

    def __init__(self, connection: aiohttp.ClientWebSocketResponse) -> None:
        self._connection, self._ids, self._session, self._loaded = connection, itertools.count(1), {}, False
        self._statuses: dict[str, int] = {}

    async def open(self) -> None:
        target = await self._call("Target.createTarget", url="about:blank")
        self._session = await self._call("Target.attachToTarget", **target, flatten=True)
        await self._call("Page.enable")
        await self._call("Network.enable")

    async def read(self, url: str) -> list[Any] | None:
        self._loaded, self._statuses = False, {}
        if (await self._call("Page.navigate", url=url)).get("errorText"):
            return None
        while not self._loaded:
            await self._receive()
        if self._statuses.get(url, 200) >= 400:
            return None
        await asyncio.sleep(WAIT_MS / 1000)
        return (await self._call("Runtime.evaluate", expression=READ, returnByValue=True))["result"].get("value")

    async def _call(self, method: str, **params: object) -> dict[str, Any]:
        number = next(self._ids)
        await self._connection.send_json({"id": number, "method": method, "params": params, **self._session})
        while (message := await self._receive()).get("id") != number:
            pass
        if "error" in message:
            raise ConnectionError(message["error"])
        return message["result"]

    async def _receive(self) -> dict[str, Any]:
        if (frame := await self._connection.receive()).type != aiohttp.WSMsgType.TEXT:
            raise ConnectionError("Lightpanda closed the tab")
        message = frame.json()
        self._loaded |= message.get("method") == "Page.loadEventFired"
        if message.get("method") == "Network.responseReceived":
            response = message["params"]["response"]
            self._statuses[response["url"]] = response["status"]
        return message


async def crawl(endpoint: str, tally: Tally, seed: str, tabs: int) -> None:
    queue = asyncio.Queue[str]()
    queue.put_nowait(seed)

    async def work(client: aiohttp.ClientSession) -> None:
        """A page that fails costs its tab, and the next page gets a new one."""
        async with client.ws_connect(endpoint, max_msg_size=0) as connection:
            await (tab := Tab(connection)).open()
            with suppress(ConnectionError, asyncio.TimeoutError):
                while url := await queue.get():
                    try:
                        if page := await asyncio.wait_for(tab.read(url), _PAGE_SECONDS):
                            for link in tally.note(url, *page):
                                queue.put_nowait(link)
                    finally:
                        queue.task_done()

    async def keep_working(client: aiohttp.ClientSession) -> None:
        while True:
            await work(client)

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
        tasks = [asyncio.create_task(each) for each in (queue.join(), *(keep_working(client) for _ in range(tabs)))]
        done, rest = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in rest:
            task.cancel()
        done.pop().result()


def main(keywords: str, seed: str, tabs: str) -> None:
    with socket.socket() as nobody:  # a proxy that refuses all, so that nothing but loopback is reached
        nobody.bind(("127.0.0.1", 0))
        flags = ["--http-proxy", f"http://127.0.0.1:{nobody.getsockname()[1]}"]
        flags += ["--load-resources", "iframe", "--load-resources", "worker"]
        for limit in ("--cdp-max-connections", "--http-max-concurrent", "--http-max-host-open"):
            flags += [limit, "250"]
        with CDPServer(args=flags, env={"LIGHTPANDA_DISABLE_TELEMETRY": "true", "no_proxy": "127.0.0.0/8"}) as server:
            asyncio.run(crawl(server.ws_endpoint, Tally(keywords, seed), seed, int(tabs)))


if __name__ == "__main__":
    main(*sys.argv[1:])
