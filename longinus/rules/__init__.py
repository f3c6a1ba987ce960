"""What the address, words and markup of a link or a page say of it. Nothing here has state or makes a request.

`pages` says what a page is, and `links` which links are refused. `harm` tells what acts, and `views` the links that
lead to a page's history or editor. `families` knows the addresses that differ only by filters, numbers or dates, and
`repeats` which of those wait. `controls` says what a control is for, `reads` which of its requests only read, and
`languages` which cookies choose a language. `sampling` says which pages --render sample renders.
`places` says where --look-in finds each attribute.
What they go by is data: words in `words.toml`, and the addresses of known site software in `software.toml`.
"""
