"""Whether a file or folder is as one of the keys that the user named signed it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from siterecon.model.errors import InputError
from siterecon.model.finding import Citation, Finding, Outcome, Rule, Severity
from siterecon.model.messages import msg
from siterecon.model.signing import SignatureCheck
from siterecon.signing.files import (
    Manifest,
    claimed_key_id,
    files_in,
    read_manifest,
    signature_of,
)
from siterecon.signing.keys import PublicKey
from siterecon.storage.evidence import load_evidence
from siterecon.storage.files import file_sha256, read_bytes
from siterecon.storage.results import SIGNATURE_NAME
from siterecon.verifier.verdict import outcome_of

MAX_SIGNATURE_BYTES = 1 << 30

_MAX_CITED = 20
_EVIDENCE_MANIFEST = "evidence/manifest.json"

SIGNED_BY_KEY = Rule(
    id="verify.signed-by-key",
    severity=Severity.BLOCKER,
    why=msg("Only a signature by a key that you trust shows who made the files."),
    advice=msg("Check that --key names the right signer, and ask them for the files again."),
)
FILES_UNCHANGED = Rule(
    id="verify.files-unchanged",
    severity=Severity.BLOCKER,
    why=msg("A signature vouches only for the files as they were when it was made."),
    advice=msg("Ask the signer for the files again."),
)


def check_signature(path: Path, keys: Sequence[PublicKey]) -> SignatureCheck:
    if not path.exists():
        raise InputError(msg("{path} does not exist. Check the path.", path=path))
    name = _printable(str(path))
    signature = _signature_for(path)
    if not signature.is_file():
        advice = msg("Name the folder that holds signature.txt. Results are signed only when made with --key.")
        finding = SIGNED_BY_KEY.unknown(msg("There is no signature."), advice=advice)
        return SignatureCheck(path=name, outcome=Outcome.UNKNOWN, findings=[finding])
    data = read_bytes(signature, MAX_SIGNATURE_BYTES)
    manifest = read_manifest(data, keys)
    if manifest is None:
        return SignatureCheck(path=name, outcome=Outcome.FAILED, findings=[_not_signed(data, keys)])
    findings = list(_differences(signature.parent, manifest))
    if not _covers(manifest, path, signature):
        findings.append(FILES_UNCHANGED.failed(msg("The signature was made for other files.")))
    return SignatureCheck(
        path=name,
        outcome=outcome_of(findings),
        key_id=manifest.key_id,
        signed_at=manifest.signed_at,
        files=len(manifest.sums),
        findings=findings,
    )


def is_signature(path: Path) -> bool:
    return path.is_file() and path.name.endswith(SIGNATURE_NAME)


def _signature_for(path: Path) -> Path:
    """A file's own, or else its folder's."""
    if is_signature(path):
        return path
    own = signature_of(path)
    if path.is_dir() or own.exists():
        return own
    return path.with_name(SIGNATURE_NAME)


def _covers(manifest: Manifest, path: Path, signature: Path) -> bool:
    return path == signature or path.is_dir() or path.name in manifest.sums


def _not_signed(data: bytes, keys: Sequence[PublicKey]) -> Finding:
    claimed = claimed_key_id(data)
    if claimed is None or claimed in [key.id for key in keys]:
        return SIGNED_BY_KEY.failed(msg("The signature is damaged, or its list of files was changed."))
    return SIGNED_BY_KEY.failed(msg("It is not signed by that key. It names the key {id}.", id=claimed[:60]))


def _differences(folder: Path, manifest: Manifest) -> Iterator[Finding]:
    present = {name for name in manifest.sums if _is_file_in(folder, name)}
    missing = sorted(manifest.sums.keys() - present)
    sums_now = {name: file_sha256(folder / name) for name in sorted(present)}
    changed = [name for name in sums_now if sums_now[name] != manifest.sums[name]]
    if changed:
        yield FILES_UNCHANGED.failed(msg("Files that were changed: {count:,}.", count=len(changed)), *_cited(changed))
    if missing:
        yield FILES_UNCHANGED.failed(msg("Files that are missing: {count:,}.", count=len(missing)), *_cited(missing))
    if manifest.is_whole_folder:
        added = sorted(set(files_in(folder)) - present)
        if added:
            summary = msg("Files that were added, and are not signed: {count:,}.", count=len(added))
            yield FILES_UNCHANGED.unknown(summary, *_cited(added), advice=msg("Do not rely on those files."))
    if _EVIDENCE_MANIFEST in present and not changed:
        try:
            load_evidence(folder)  # the signed manifest holds the hash of each body
        except InputError as error:
            yield FILES_UNCHANGED.failed(str(error))


def _is_file_in(folder: Path, name: str) -> bool:
    path = Path(name)
    if path.is_absolute() or ".." in path.parts:
        return False
    return (folder / path).is_file()


def _cited(names: list[str]) -> list[Citation]:
    return [Citation(name) for name in map(_printable, names[:_MAX_CITED])]


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
