"""Finds the intermediate certificates that a server has left out. Each certificate says where its issuer's is kept."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from OpenSSL import crypto

from longinus.web import tls

_MOST_FETCHES = 5


def find_intermediates(leaf: bytes, fetch: Callable[[str], bytes]) -> list[bytes]:
    """Those that lead from `leaf` to a root that we trust. Empty if there are none."""
    store = crypto.X509Store()
    files, folder = tls.roots()
    for file in files:
        store.load_locations(file, folder)
    known = _certificates(leaf)
    addresses = [url for each in known for url in _issuer_urls(each)]
    for count, url in enumerate(addresses):  # it grows meanwhile
        if count == _MOST_FETCHES:
            break
        known += (found := _certificates(fetch(url)))
        first, *others = map(crypto.X509.from_cryptography, known)
        with suppress(crypto.X509StoreContextError):
            chain = crypto.X509StoreContext(store, first, others).get_verified_chain()
            return [each.to_cryptography().public_bytes(Encoding.DER) for each in chain[1:-1]]
        addresses += [url for each in found for url in _issuer_urls(each) if url not in addresses]
    return []


def _certificates(data: bytes) -> list[x509.Certificate]:
    """Issuers publish them in each of these forms."""
    with suppress(ValueError, x509.InvalidVersion):
        return [x509.load_der_x509_certificate(data)]
    with suppress(ValueError, x509.InvalidVersion):
        return x509.load_pem_x509_certificates(data)
    with suppress(Exception):  # it has several of its own
        return pkcs7.load_der_pkcs7_certificates(data)
    return []


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    with suppress(ValueError, x509.ExtensionNotFound, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        return [
            each.access_location.value
            for each in certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
            if each.access_method == x509.OID_CA_ISSUERS
            and isinstance(each.access_location, x509.UniformResourceIdentifier)
        ]
    return []
