"""Web archives: hunting in a WARC file or in Common Crawl in place of the live site, and writing a WARC file."""
