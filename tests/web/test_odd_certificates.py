"""Secure connections that a browser makes and Python by itself would not, and look-alikes that must stay refused."""

import datetime
import select
import socket
import ssl
from pathlib import Path
from typing import NamedTuple

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

import longinus
from longinus.web import tls, transport
from tests.web_server import Answer, Request, javascript, links, moved, scripted

fetches_itself = pytest.mark.skipif(tls.ASKS_THE_SYSTEM, reason="the system checks certificates here")


class Issued(NamedTuple):
    certificate: x509.Certificate
    key: object

    def file(self, encoding=Encoding.DER):
        return Answer(self.certificate.public_bytes(encoding), "application/pkix-cert")


def issue(name, by=None, issuer_at=None, key=None, days=30):
    """A name with a space is an authority's."""
    key, now = key or ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.timezone.utc)
    subject = x509.Name([x509.NameAttribute(x509.OID_COMMON_NAME, name)])
    start, end = now - datetime.timedelta(9), now + datetime.timedelta(days)
    issuer = by.certificate.subject if by else subject
    draft = x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number(), start, end)
    draft = draft.add_extension(x509.BasicConstraints(" " in name, None), True)
    if " " not in name:
        draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
        draft = draft.add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]), False)
    if issuer_at:
        place = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(issuer_at))
        draft = draft.add_extension(x509.AuthorityInformationAccess([place]), False)
    return Issued(draft.sign(by.key if by else key, hashes.SHA256()), key)


@pytest.fixture
def root(monkeypatch):
    issued = issue("Our root")
    Path("root.pem").write_bytes(issued.file(Encoding.PEM).body)
    monkeypatch.setenv("SSL_CERT_FILE", "root.pem")
    return issued


@pytest.fixture
def secure(serve):
    """`secure(leaf)` gives the URL of a site that shows only that certificate."""

    def start(leaf, pages=None, host="localhost", ciphers=None):
        form = (Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        Path("leaf.pem").write_bytes(leaf.file(Encoding.PEM).body + leaf.key.private_bytes(*form))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if ciphers:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers(f"{ciphers}:@SECLEVEL=0")
        context.load_cert_chain("leaf.pem")
        return f"https://{host}:{serve(pages or {'/': 'zebra'}, tls=context).port}/"

    return start


def ends(*seeds, **options):
    """The number of hits, and the reason for each page that was not read."""
    with longinus.hunt("zebra", seeds, retries=0, **options) as hits:
        count = len(list(hits))
    return count, [page.reason for page in hits.summary.problems]


@pytest.mark.parametrize("cipher", ["AES128-SHA", "AES256-GCM-SHA384", "ECDHE-RSA-AES256-SHA"])
def test_an_old_cipher(root, secure, cipher):
    leaf = issue("localhost", root, key=rsa.generate_private_key(65537, 2048))
    assert ends(secure(leaf, ciphers=cipher)) == (1, [])


def test_a_cipher_that_does_not_encrypt_is_refused(root, secure):
    assert ends(secure(issue("localhost", root), ciphers="ECDHE-ECDSA-NULL-SHA")) == (0, ["tls"])


def test_a_server_without_secure_renegotiation_is_allowed():
    """No server that Python can make lacks it."""
    assert tls.Trust().context().options & 0x4


@fetches_itself
def test_an_underscore_under_a_wildcard(root, secure):
    leaf = issue("*.shop.localhost", root)
    assert ends(secure(leaf, host="my_site.shop.localhost")) == (1, [])
    assert ends(secure(leaf, host="my_site.other.localhost")) == (0, ["tls"])
    assert ends(secure(issue("*.shop.localhost"), host="my_site.shop.localhost")) == (0, ["tls"])


@fetches_itself
def test_missing_intermediates_are_fetched_for_pages_and_their_scripts(root, secure, serve):
    issuers = serve({})
    upper = issue("Upper issuer", root)
    lower = issue("Lower issuer", upper, issuers / "upper.p7c")
    bundle = Answer(pkcs7.serialize_certificates([upper.certificate], Encoding.DER), "application/pkcs7-mime")
    issuers.pages |= {"/old": moved("/lower.der"), "/lower.der": lower.file(), "/upper.p7c": bundle}
    pages = {"/": "zebra" + links("app"), "/app": scripted("", '<script src="a.js"></script>')}
    url = secure(issue("localhost", lower, issuers / "old"), pages | {"/a.js": javascript("onload = () => show()")})
    assert ends(url, header="X-Secret: 1") == (2, [])
    assert len(issuers.asked("/lower.der")) <= 2  # once by us, and once by the browser
    assert all("Longinus" in seen.headers["User-Agent"] and "X-Secret" not in seen.headers for seen in issuers.requests)


@fetches_itself
@pytest.mark.parametrize("fault", ["own root", "expired", "other name", "no authority", "junk", "gone", "circle"])
def test_what_is_fetched_earns_no_trust_by_that(root, secure, serve, fault):
    issuers = serve({})
    middle = {
        "own root": issue("Their root"),
        "no authority": issue("elsewhere.localhost", root),
        "circle": issue("An issuer", issue("Their root"), issuers / "a"),
    }.get(fault) or issue("An issuer", root)
    issuers.pages["/a"] = {"junk": "Not here", "gone": Answer(status=404)}.get(fault, middle.file(Encoding.PEM))
    name, days = "other.localhost" if fault == "other name" else "localhost", -1 if fault == "expired" else 30
    assert ends(secure(issue(name, middle, issuers / "a", days=days))) == (0, ["tls"])
    assert len(issuers.requests) == 1


@pytest.mark.addresses
@fetches_itself
def test_a_public_hunt_fetches_none_from_a_private_address(root, secure, serve, monkeypatch):
    monkeypatch.setattr(transport, "is_private", lambda address: address == "127.0.0.2")
    middle = issue("An issuer", root)
    issuers = serve({"/a": middle.file()}, "127.0.0.2")
    url = secure(issue("localhost", middle, issuers / "a"))
    assert (ends(url), issuers.requests) == ((0, ["tls"]), [])
    embedding = serve({"/": f'zebra<script src="{url}"></script>'})
    assert (ends(embedding.url)[0], issuers.requests) == (1, [])
    assert ends(url, allow_private=True) == (1, [])


@fetches_itself
def test_intermediates_by_way_of_a_proxy_that_is_itself_secure(root, secure, serve, monkeypatch):
    def tunnel(request):
        request.close_connection = True
        with socket.create_connection(("127.0.0.1", int(request.path.rpartition(":")[2]))) as server:
            request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            ways = {server: request.connection, request.connection: server}
            while data := (source := select.select(ways, [], [])[0][0]).recv(2**16):
                ways[source].sendall(data)

    monkeypatch.setattr(Request, "do_CONNECT", tunnel, raising=False)
    middle = issue("An issuer", root)
    proxy = secure(issue("localhost", root), {"http://issuer.example/a": middle.file()})
    assert ends(secure(issue("localhost", middle, "http://issuer.example/a")), proxy=proxy) == (1, [])
    assert ends(secure(issue("localhost")), proxy=proxy) == (0, ["tls"])


def test_the_systems_own_check(root, secure, monkeypatch):
    """As on macOS and Windows. On Linux, truststore asks OpenSSL."""
    monkeypatch.setattr(tls, "ASKS_THE_SYSTEM", True)
    assert type(tls.Trust().context()).__module__.startswith("truststore")
    assert ends(secure(issue("localhost", root))) == (1, [])
    assert ends(secure(issue("other.localhost", root)), secure(issue("localhost"))) == (0, ["tls", "tls"])
    assert ends(secure(issue("localhost")), insecure=True) == (1, [])


def test_a_file_of_certificates_in_another_form_is_named(root, secure):
    Path("root.pem").write_bytes(root.file().body)
    with pytest.raises(longinus.LonginusError, match=r"root\.pem.*PEM file"):
        ends(secure(issue("localhost", root)))


def test_no_request_is_sent_if_urllib3_ever_connects_without_us(serve, monkeypatch):
    monkeypatch.delattr(transport._Watched, "_new_conn")
    site = serve({"/": "zebra"})
    with pytest.raises(longinus.LonginusError, match="cannot guard this version"):
        ends(site.url)
    assert not site.requests
