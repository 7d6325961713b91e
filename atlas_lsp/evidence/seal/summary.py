"""A seal as every result gives it."""

from dataclasses import dataclass

from atlas_lsp.evidence.seal import standing


@dataclass(frozen=True, slots=True)
class Seal:
    """Which seal an atlas has, counting from 1, and whether every sealed case is as it was.

    `format_version` is None if the seal is damaged. While there are `files_to_mend`, their errors
    hide whether some case is as it was, and so the seal does not count as whole.
    """

    digest: str | None
    number: int
    earlier_digests: tuple[str, ...]
    case_count: int
    is_whole: bool
    format_version: int | None = 2
    files_to_mend: tuple[str, ...] = ()


def summary_of(seal: standing.SealStanding | None) -> Seal | None:
    """What a result says of an atlas's seal, if it has one."""
    return seal and Seal(
        digest=seal.digest,
        number=seal.number,
        earlier_digests=tuple(seal.earlier_digests),
        case_count=len(seal.rows),
        is_whole=seal.is_whole,
        format_version=seal.version,
        files_to_mend=tuple(seal.files_to_mend),
    )
