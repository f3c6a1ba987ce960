"""Reads PDF, Office and OpenDocument files, in a helper process.

`read.read_document` tells the format from the bytes, and calls its reader: `pdf`, `office` or `opendocument`. A reader
puts its text and links into `blocks.Blocks`, which caps their size. `zipped` opens the formats that are zip files.
"""
