"""Handshakes that trust what the system trusts, and accept the servers that browsers accept."""

import os
import re
import socket
import ssl
import sys
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import cast

from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.net.deadline import seconds_left
from siterecon.net.failures import ExchangeFailed

# Python's own list lacks RSA key exchange and CBC with SHA-1, which are all that some TLS 1.2 servers have.
CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AESGCM:DHE+CHACHA20:DHE+AES:RSA+AESGCM:RSA+AES:!aNULL:!AESCCM"
CIPHERS_WITHOUT_DHE = CIPHERS + ":!DHE"

_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_OP_LEGACY_SERVER_CONNECT = 0x4  # accepts a server without RFC 5746; `ssl` names it from Python 3.12
_ISSUER_NOT_FOUND = (20, 21)  # OpenSSL's verification codes
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")
# A certificate's validity in DER: two times, with a year of two or four digits (RFC 5280, 4.1.2.5).
_VALIDITY = re.compile(rb"\x30[\x1e\x20\x22](?:[\x17\x18][\x0d\x0f](\d{12}|\d{14})Z){2}")


class WeakKeyExchange(ExchangeFailed):
    """The server chose DHE with too small a key. Browsers do not offer DHE, and so get something else."""


def secure(connection: socket.socket, host: str, ciphers: str = CIPHERS) -> ssl.SSLSocket:
    """Shake hands and verify `host`. On failure, the connection is closed."""
    name = host.strip("[]").rstrip(".")
    try:
        context = _context(ciphers)
        connection.settimeout(seconds_left())
        if isinstance(connection, ssl.SSLSocket):  # a tunnel through an https:// proxy
            from urllib3.util.ssltransport import SSLTransport

            return cast(ssl.SSLSocket, SSLTransport(connection, context, name))
        return context.wrap_socket(connection, server_hostname=name)
    except OSError as error:
        connection.close()
        raise _failure(error, host) from error


def certificate_expiry(connection: ssl.SSLSocket) -> float | None:
    """Read from the bytes, since `ssl` decodes no certificate that macOS or Windows has verified."""
    validity = _VALIDITY.search(connection.getpeercert(binary_form=True) or b"")
    if validity is None:
        return None
    digits = validity[1].decode()
    if len(digits) == 12:
        digits = "20" + digits
    return datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()


def _failure(error: OSError, host: str) -> ExchangeFailed:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = str(getattr(error, "verify_message", error)).rstrip(".")
        if getattr(error, "verify_code", None) in _ISSUER_NOT_FOUND:
            cause = msg("the server leaves out an intermediate certificate, or its authority is unknown here")
        return ExchangeFailed(
            "certificate", msg("the certificate of {host} is not trusted ({cause})", host=host, cause=cause)
        )
    reason = getattr(error, "reason", None)
    if reason in _NOT_TLS:
        return ExchangeFailed("protocol", msg("{host} does not speak TLS on this port", host=host))
    if isinstance(error, TimeoutError):
        return ExchangeFailed("handshake", msg("{host} did not finish the TLS handshake in time", host=host))
    clause = msg("the TLS handshake with {host} failed ({reason})", host=host, reason=reason or error.strerror)
    if reason == "DH_KEY_TOO_SMALL":
        return WeakKeyExchange("handshake", clause)
    return ExchangeFailed("handshake", clause)


def _context(ciphers: str) -> ssl.SSLContext:
    for variable in _CA_VARIABLES:
        if os.environ.get(variable):
            return _bundle_context(variable, os.environ[variable], ciphers)
    # A truststore context shakes hands with one server at a time, so it cannot be shared. Where OpenSSL's own file
    # is the system's store, truststore would only read that file again for every connection.
    store = ssl.get_default_verify_paths()
    if store.cafile and sys.platform not in ("darwin", "win32"):
        return _openssl_context(store.cafile, store.capath, ciphers)
    import truststore

    return _configured(truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ciphers)


def _bundle_context(variable: str, path: str, ciphers: str) -> ssl.SSLContext:
    try:
        if Path(path).is_dir():
            return _openssl_context(None, path, ciphers)
        return _openssl_context(path, None, ciphers)
    except OSError as error:
        raise InputError(
            msg("{path} holds no usable certificates. Correct or unset {variable}.", path=path, variable=variable)
        ) from error


@cache
def _openssl_context(file: str | None, folder: str | None, ciphers: str) -> ssl.SSLContext:
    """Shared, since loading the authorities costs more than a handshake."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(file, folder)
    context.hostname_checks_common_name = False
    return _configured(context, ciphers)


def _configured(context: ssl.SSLContext, ciphers: str) -> ssl.SSLContext:
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= _OP_LEGACY_SERVER_CONNECT
    context.set_ciphers(ciphers)
    context.set_alpn_protocols(["http/1.1"])
    return context
