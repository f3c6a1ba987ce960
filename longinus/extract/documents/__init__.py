"""Reads documents and packed files, in a helper process.

`read.read_document` tells the format from the bytes, and calls its reader:

- `pdf`, for which `layout` puts a page in reading order (with `glyphs`, `bidi`, `columns` and `typeset`), and `scans`
  tells a scanned page;
- `office` (with `paragraphs` and `sheets`), `opendocument` and `epub`, which `zipped` opens;
- `legacy` (with `records`) and `rtf` (with `rtf_letters`), for the old formats;
- `mail`, `cards` (calendars and address cards) and `captions`;
- `packed`, for zip, tar and gzip files.

A reader puts its text, links, pictures and inner files into `blocks.Blocks`, which caps their size and keeps the place
of each. The pictures are left for `extract.ocr`.
"""
