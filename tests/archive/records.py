"""WARC records, byte by byte."""

SITE = "https://a.example"


def record(path, block, kind="response", day=1, **more):
    fields = {f"WARC-{name.replace('_', '-')}": value for name, value in more.items()}
    fields |= {"WARC-Type": kind, "WARC-Target-URI": SITE + path, "WARC-Date": f"2024-01-{day:02}T00:00:00Z"}
    fields |= {"Content-Type": "text/html" if kind == "resource" else "application/http", "Content-Length": len(block)}
    return b"WARC/1.0\r\n" + _lines(fields) + block + b"\r\n\r\n"


def http(body=b"<p>zebra</p>", status=200, **more):
    fields = {"Content-Type": "text/html"} | {name.replace("_", "-"): value for name, value in more.items()}
    return b"HTTP/1.1 %d \r\n" % status + _lines(fields) + body


def _lines(fields):
    return "".join(f"{name}: {value}\r\n" for name, value in fields.items()).encode() + b"\r\n"
