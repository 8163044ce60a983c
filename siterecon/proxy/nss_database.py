"""A script: makes an NSS database in the folder given, which trusts the PEM certificate on standard input.

It calls the library that Chromium itself needs, since `certutil` is seldom installed.
"""

import ctypes
import os
import sys

_TRUSTED_FOR_TLS = b"C,,"


def make_database(folder: str, certificate_pem: bytes) -> bool:
    nss = ctypes.CDLL("libnss3.so")
    smime = ctypes.CDLL("libsmime3.so")
    nss.PK11_GetInternalKeySlot.restype = ctypes.c_void_p
    smime.CERT_DecodeCertFromPackage.restype = ctypes.c_void_p

    # Each call returns 0 for success.
    if nss.NSS_InitReadWrite(b"sql:" + os.fsencode(folder)):
        return False
    slot = ctypes.c_void_p(nss.PK11_GetInternalKeySlot())
    certificate = ctypes.c_void_p(smime.CERT_DecodeCertFromPackage(certificate_pem, len(certificate_pem)))
    trust = (ctypes.c_uint * 3)()
    return not (
        nss.PK11_InitPin(slot, None, b"")
        or nss.PK11_ImportCert(slot, certificate, ctypes.c_ulong(0), b"siterecon", 0)
        or nss.CERT_DecodeTrustString(trust, _TRUSTED_FOR_TLS)
        or nss.CERT_ChangeCertTrust(None, certificate, trust)
    )


if __name__ == "__main__":
    was_made = make_database(sys.argv[1], sys.stdin.buffer.read())
    sys.exit(not was_made)
