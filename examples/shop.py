"""A small shop on loopback, for shop.toml: python examples/shop.py [PORT]"""

import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAKERS = {"alder": ("Alder &amp; Sons", "Sheffield"), "brook": ("Brook Works", "Solingen")}
PRODUCTS = [  # name, price, labels, stock, maker
    ("Kettle", "24.00", ["new", "steel"], 12, "alder"),
    ("Teapot", "18.50", [], 3, "brook"),
    ("Bread knife", "31.00", ["steel"], 0, "brook"),
    ("Colander", "9.75", ["sale"], 41, "alder"),
    ("Whisk", "4.20", [], 7, "alder"),
]
PER_PAGE = 2


def pages():
    """The body of each page, by its path."""
    bodies, cards = {}, []
    for number, (name, price, labels, stock, maker) in enumerate(PRODUCTS, 1):
        tags = " ".join(f'<span class="label">{label}</span>' for label in labels)
        heading = f'<h2><a href="/product/{number}">{name}</a></h2>'
        cards.append(f'<li class="product">{heading}<span class="price">£{price}</span> {tags}</li>')
        bodies[f"/product/{number}"] = (
            f'<h1>{name}</h1><p id="sku">KW-{number:03}</p><p id="stock"></p>'
            f'<a class="maker" href="/maker/{maker}">Who makes it</a>'
            f"<script>document.getElementById('stock').textContent = {stock} + ' in stock'</script>"
        )
    for page, start in enumerate(range(0, len(cards), PER_PAGE), 1):
        onward = f'<a class="next" href="?page={page + 1}">Next</a>' if start + PER_PAGE < len(cards) else ""
        bodies[f"/list?page={page}"] = f"<ul>{''.join(cards[start : start + PER_PAGE])}</ul>{onward}"
    for maker, (name, town) in MAKERS.items():
        bodies[f"/maker/{maker}"] = f"<h1>{name}</h1><dl><dt>Trade<dd>Kitchenware<dt>Town<dd>{town}</dl>"
    return bodies | {"/": '<a href="/list?page=1">Products</a>'}


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        body = pages().get(self.path)
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Kitchenware</title>{body or 'No such page'}".encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8808), Shop) as server:
        print(f"The shop is at http://127.0.0.1:{server.server_port}/", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
