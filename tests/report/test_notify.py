"""--notify, with the real Apprise, against servers that answer as Slack's and Discord's docs say."""

import email
import email.policy
import json
import socketserver
import sys
import threading

import pytest
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack
from selectolax.lexbor import LexborHTMLParser

import longinus
from longinus.cli import main
from longinus.report import notify
from tests.web_server import Answer, links

SLACK_PATH, DISCORD_PATH = "/services/T00000000/B00000000/" + "s" * 24, "/api/webhooks/123456789012345678/" + "d" * 68
SLACK, DISCORD = f"https://hooks.slack.com{SLACK_PATH}", f"https://discord.com{DISCORD_PATH}"


class Chat:
    """`busy` requests are turned away first."""

    def __init__(self):
        self.messages, self.busy = [], 0

    def __call__(self, request):
        path, message = request.path.partition("?")[0], json.loads(request.body)
        if path not in (SLACK_PATH, DISCORD_PATH):
            return Answer("no_service", "text/plain", 404)
        if self.busy:
            self.busy -= 1
            return Answer('{"retry_after": 1, "global": false}', "application/json", 429, {"Retry-After": "1"})
        if path == SLACK_PATH and not any(map(message.get, ("text", "blocks", "attachments"))):
            return Answer("no_text", "text/plain", 400)
        if path == DISCORD_PATH and not (message.get("embeds") or 0 < len(message.get("content", "")) <= 2000):
            return Answer('{"message": "Cannot send an empty message", "code": 50006}', "application/json", 400)
        self.messages.append(json.dumps(message, ensure_ascii=False))
        return Answer("ok", "text/plain") if path == SLACK_PATH else Answer(status=204)


@pytest.fixture
def chat(serve, monkeypatch):
    server = serve(chat := Chat())
    monkeypatch.setattr(NotifySlack, "webhook_url", server / "services")
    monkeypatch.setattr(NotifyDiscord, "notify_url", server / "api/webhooks")
    for service in (NotifySlack, NotifyDiscord):
        monkeypatch.setattr(service, "request_rate_per_sec", 0)
    monkeypatch.setattr(notify, "_PAUSES", (0, 0))
    return chat


def test_each_gets_one_short_message_that_calls_nobody(chat, serve):
    names = [f"@everyone/{number}{'x' * 400}" for number in range(30)]
    site = serve(lambda request: "<!channel> &lt;!here&gt; @here" + links(*(f"/{name}" for name in names)))
    assert main(["hunt", "@here", site.url, "--no-sitemaps", "--notify", SLACK, "--notify", DISCORD]) == 0
    assert len(chat.messages) == 2
    for message in chat.messages:
        assert "31 hits for “@\u200bhere”" in message and "31 pages read. Complete." in message
        assert site.url in message and "and more" in message
        assert not any(call in message for call in ("@everyone", "@here", "<!"))


def test_a_watch_tells_only_of_news_and_saves_no_token(chat, serve):
    site = serve({"/": "zebra" + links("a"), "/a": "zebra"})
    list(longinus.hunt("okapi", site.url, notify=SLACK))
    for _ in range(2):
        list(longinus.hunt("zebra", site.url, watch="w", notify=SLACK))
    site.pages["/a"] = "none"
    list(longinus.hunt("zebra", site.url, watch="w", notify=SLACK))
    first, second = chat.messages
    assert "2 new hits" in first and "0 new hits, 1 gone" in second and f"Gone: {site / 'a'}" in second
    with open("w", "rb") as save:
        assert b"s" * 24 not in save.read()


@pytest.mark.parametrize("address", [SLACK, DISCORD])
def test_a_busy_service_is_tried_again(chat, serve, address):
    chat.busy = 1
    list(longinus.hunt("zebra", serve({"/": "zebra"}).url, notify=address))
    assert len(chat.messages) == 1


def test_a_failure_is_told_even_when_quiet_and_costs_no_result(chat, serve, capsys):
    site, wrong = serve({"/": "zebra"}), SLACK.replace("s" * 24, "w" * 24)
    assert main(["hunt", "zebra", site.url, "--quiet", "--notify", wrong, "--notify", DISCORD]) == 0
    out, err = capsys.readouterr()
    assert site.url in out and len(chat.messages) == 1
    assert "could not be sent to --notify number 1 (Slack)" in err and "www" not in err


def test_a_bad_address_or_no_apprise_is_told_before_any_request(monkeypatch):
    with pytest.raises(ValueError, match="no address that Apprise knows") as error:
        longinus.hunt("zebra", "http://127.0.0.1:9/", notify="nonsense://hunter2")
    assert "hunter2" not in str(error.value)
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(longinus.LonginusError, match=r"\.\[notify\]"):
        longinus.hunt("zebra", "http://127.0.0.1:9/", notify=SLACK)


class Mailbox(socketserver.StreamRequestHandler):
    """As much of SMTP as takes a message."""

    def handle(self):
        self.wfile.write(b"220 Ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                raw = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(email.message_from_bytes(raw, policy=email.policy.default))
            self.wfile.write(b"250 OK\r\n")


def test_a_mail_keeps_addresses_and_lines_as_they_are(serve):
    site = serve(lambda _: "zebra")
    url = site / "page?id=1&section=2&copy=3"
    with socketserver.TCPServer(("127.0.0.1", 0), Mailbox) as server:
        server.messages, server.timeout = [], 30
        receiving = threading.Thread(target=server.handle_request)
        receiving.start()
        address = f"mailto://127.0.0.1:{server.server_address[1]}?from=a@firm.example&to=b@firm.example"
        list(longinus.hunt("zebra", url, depth=0, notify=address))
        receiving.join()
    (message,) = server.messages
    assert message.get_body(("plain",)).get_content().splitlines() == ["1 page read. Complete.", url]
    if rich := message.get_body(("html",)):  # some releases of Apprise add one
        assert url in LexborHTMLParser(rich.get_content()).text()
