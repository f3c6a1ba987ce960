"""Where a hunt starts: each source here gives the addresses of its first pages.

`typed.py` reads an address or a path as a person types it, and `sheet.py` a list or a spreadsheet of them. When none is
given, `search.py` asks a search engine: ddgs, a SearXNG server, or Brave by way of `brave.py`.
"""
