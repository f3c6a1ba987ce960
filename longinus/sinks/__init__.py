"""Sends results on to Redis, Elasticsearch or a webhook, each at least once.

`Outbox` keeps each result in the hunt's database until its sink has taken it, and waits out an outage. A new kind of
sink is a class that fits `Sink` in `sink.py`, and a scheme in `_open` of `outbox.py`.
"""
