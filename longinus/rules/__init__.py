"""What the address, words and markup of a link or a page say of it. Nothing here has state or makes a request.

`harm` tells the links that act. The words that it goes by are data, in `words.toml`.
"""
