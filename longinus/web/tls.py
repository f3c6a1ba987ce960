"""Which servers a secure connection is made with: those that a browser would accept."""

from __future__ import annotations

import os
import ssl
import sys
import threading

from urllib3.connection import HTTPSConnection
from urllib3.util import create_urllib3_context

from longinus.model import LonginusError

# Python sees neither the keychain of macOS nor the roots that Windows fetches on demand.
ASKS_THE_SYSTEM = sys.platform in ("darwin", "win32")

# Python's own, and then the key exchange by RSA and the SHA-1 suites that browsers still offer. Level 1 allows RSA keys
# of 1,024 bits, as they do. Before OpenSSL 3 it also allowed certificates signed with SHA-1, as they do not.
_CIPHERS = (
    f"@SECLEVEL={1 if ssl.OPENSSL_VERSION_INFO >= (3,) else 2}:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES"
    ":kRSA+AESGCM:AES128-SHA:AES256-SHA:!aNULL:!eNULL:!aDSS:!AESCCM"
)
_LEGACY_SERVER_CONNECT = 0x4  # to a server without secure renegotiation. Python names it from 3.12.
_NO_ISSUER = (20, 21)  # OpenSSL's codes


class Trust:
    def __init__(self, insecure: bool = False) -> None:
        self.verify_mode = ssl.CERT_NONE if insecure else ssl.CERT_REQUIRED
        self._contexts: dict[tuple[bool, bool], ssl.SSLContext] = {}
        self._intermediates: set[bytes] = set()
        self._lacking: set[str] = set()  # the hosts that need them
        self._lock = threading.Lock()

    def context(self) -> ssl.SSLContext:
        # The system's serves one handshake at a time, and costs nothing to make.
        return self._new_context(ASKS_THE_SYSTEM) if ASKS_THE_SYSTEM else self._shared(False, False)

    def prepare(self, connection: HTTPSConnection, host: str) -> None:
        # For OpenSSL no wildcard matches a name with an underscore, so urllib3 checks such a name.
        odd_name = "_" in host and self.verify_mode == ssl.CERT_REQUIRED and not ASKS_THE_SYSTEM
        connection.ssl_context = self.context() if ASKS_THE_SYSTEM else self._shared(host in self._lacking, odd_name)
        connection.assert_hostname = host.rstrip(".") if odd_name else None
        connection.cert_reqs = self.verify_mode

    def add_intermediates(self, host: str, certificates: list[bytes]) -> None:
        """They must have been verified: one that signed itself would become a root."""
        with self._lock:
            self._lacking.add(host)
            self._intermediates.update(certificates)
            for (lacking, _), context in self._contexts.items():
                if lacking:
                    context.load_verify_locations(cadata=b"".join(certificates))

    def _shared(self, lacking: bool, odd_name: bool) -> ssl.SSLContext:
        with self._lock:
            if (lacking, odd_name) not in self._contexts:
                context = self._new_context(False)
                context.check_hostname &= not odd_name
                if lacking:
                    context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN  # a chain must still end in a root
                    context.load_verify_locations(cadata=b"".join(self._intermediates))
                self._contexts[lacking, odd_name] = context
            return self._contexts[lacking, odd_name]

    def _new_context(self, of_the_system: bool) -> ssl.SSLContext:
        context = create_urllib3_context(cert_reqs=self.verify_mode)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if self.verify_mode == ssl.CERT_REQUIRED and of_the_system:
            import truststore

            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.minimum_version = ssl.TLSVersion.TLSv1_2
            _load(context, _named_roots())
        elif self.verify_mode == ssl.CERT_REQUIRED:
            _load(context, *roots())
        context.set_ciphers(_CIPHERS)
        context.options |= _LEGACY_SERVER_CONNECT
        return context


def _load(context: ssl.SSLContext, files: list[str], folder: str | None = None) -> None:
    for file in files:
        try:
            context.load_verify_locations(file, folder)
        except OSError as error:
            raise LonginusError(
                f"Cannot read the certificates in {file} ({getattr(error, 'reason', None) or error.strerror}). "
                "SSL_CERT_FILE and REQUESTS_CA_BUNDLE must name a PEM file, with the line BEGIN CERTIFICATE."
            ) from None


def roots() -> tuple[list[str], str | None]:
    """The files and the folder of the certificates that OpenSSL is to trust."""
    import certifi

    usual = ssl.get_default_verify_paths()
    return list(dict.fromkeys([usual.cafile or certifi.where(), *_named_roots()])), usual.capath


def _named_roots() -> list[str]:
    named = (os.environ.get(name, "") for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"))
    return [file for file in named if os.path.isfile(file)]


def lacks_issuer(error: BaseException) -> bool:
    """The system fetches a missing certificate by itself."""
    return getattr(error, "verify_code", None) in _NO_ISSUER and not ASKS_THE_SYSTEM
