"""Web archives: hunting in a WARC file or in Common Crawl in place of the live site, and writing a WARC file.

An archive stands in for the HTTP client. It lists the pages that it has, and answers a request with a capture:

    archive = WarcArchive("site.warc.gz", settings)
    for url in archive.urls():
        response = archive.send(Request(url, False), deadline)

`warc_read.py` indexes a file, and `common_crawl.py` asks Common Crawl's index. Both read records with
`warc_records.py`, and leave it to `captures.py` which capture of a URL is best and what response it holds.
`warc_write.py` records the `entries.py` of a live hunt, from which `redaction.py` has taken any sign-in. Damage is
never silent: a bad record is an unread page, and an archive that may have lost records says so in its `problem`.
"""
