"""From the bytes of a page to its text and links, with no I/O.

`formats` says what a body is, and decodes it. `html.read_html` reads any HTML, whether it came by HTTP, from the
browser or from an archive: `text` gives its text, `links` its links, `forms` and `choices` its buttons, and `walls`
says if it only stands in for a page. `notices` tells an outage, a parked domain or an app that did not start, by the
page's `body`. `plain` reads text, JSON and XML, `documents` reads PDF, office and packed files, and `sitemap` reads
sitemaps. `styled` applies style sheets with no browser, and `boxes` and `as_seen` say what a style does to words.
`pictures` lists a page's pictures, and `ocr` reads them, for which it runs Tesseract. `selection` is --within and its
kin, and `asides` has what those find beside the text. `combine` joins what a browser showed over time, and `recipe` is
for a scrape. `sorts` gives a source's kind.
"""
