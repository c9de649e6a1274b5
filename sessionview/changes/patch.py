"""A net change in git's patch format."""

from __future__ import annotations

from collections.abc import Iterator

from sessionview.changes.gathering import Summary
from sessionview.changes.net import FileChange
from sessionview.model import Diff

PARTLY_KNOWN = "Only part of this file is recorded, so its patch may not apply."

_PLAIN = frozenset(range(0x20, 0x7F)) - set(b'"\\')


def git_patch(summary: Summary) -> bytes:
    """The project's files. Notes on them come first, where `git apply` and `patch` pass over them."""
    files = summary.project_files
    rows = [f"# {_quoted(file.name)}: {note}" for file in files for note in _notes(file)]
    for file in files:
        old_name = file.old_name or file.name
        for stage in file.stages or [Diff(file.path, [])]:
            rows += _section(old_name, file.name, stage)
            old_name = file.name
    return encoded("".join(row + "\n" for row in rows))


def encoded(text: str) -> bytes:
    """Bytes of a checkpoint that are not UTF-8 come back as they were."""
    return text.encode(errors="surrogateescape")


def _notes(file: FileChange) -> list[str]:
    return file.notes if file.whole else [*file.notes, PARTLY_KNOWN]


def _section(old_name: str, new_name: str, stage: Diff) -> Iterator[str]:
    if stage.deleted:
        new_name = old_name
    old = _quoted("a/" + old_name)
    new = _quoted("b/" + new_name)
    yield f"diff --git {old} {new}"
    if stage.created:
        yield "new file mode 100644"
    elif stage.deleted:
        yield "deleted file mode 100644"
    elif old_name != new_name:
        yield f"rename from {_quoted(old_name)}"
        yield f"rename to {_quoted(new_name)}"
    if stage.hunks:
        yield "--- /dev/null" if stage.created else f"--- {_delimited(old)}"
        yield "+++ /dev/null" if stage.deleted else f"+++ {_delimited(new)}"
    for hunk in stage.hunks:
        yield hunk.header
        yield from hunk.lines


def _delimited(name: str) -> str:
    return name + "\t" if " " in name else name


def _quoted(name: str) -> str:
    raw = encoded(name)
    if _PLAIN.issuperset(raw):
        return name
    return '"' + "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in raw) + '"'
