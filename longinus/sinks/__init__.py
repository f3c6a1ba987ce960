"""Sends results on to Redis, Elasticsearch or a webhook, each at least once."""
