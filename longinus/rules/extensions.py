"""What a file's name suggests that it is."""

DOCUMENT_EXTENSIONS = frozenset(
    """pdf doc docx docm dotx xls xlsx xlsm xlsb xlt xltx ppt pptx pptm pps ppsx potx odt ods odp odg ott rtf
    epub eml mht mhtml""".split()
)
PICTURE_EXTENSIONS = frozenset("png jpg jpeg gif webp avif bmp tif tiff".split())  # that --ocr images reads
ARCHIVE_EXTENSIONS = frozenset("zip gz tgz bz2 xz tar".split())  # that --unpack opens
MEDIA_EXTENSIONS = PICTURE_EXTENSIONS.union(
    ARCHIVE_EXTENSIONS,
    """ico heic psd eps mp3 mp4 m4a m4v mov avi mkv webm ogg ogv opus wav flac wmv mpg mpeg flv swf zst 7z rar iso img
    dmg exe msi deb rpm apk jar whl pkg bin dll so wasm woff woff2 ttf otf eot""".split(),
)
PAGE_EXTENSIONS = frozenset("html htm xhtml shtml".split())
# A server sends these as they are, and runs no program for them.
STATIC_EXTENSIONS = (
    DOCUMENT_EXTENSIONS | MEDIA_EXTENSIONS | frozenset("txt text md csv tsv log svg css ics vcf vtt srt".split())
)
