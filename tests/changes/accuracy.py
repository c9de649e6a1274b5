"""How well blame does on a history that holds whole files: `python -m tests.changes.accuracy`, with that HOME.

For each file that a session edits more than once, the original that its last such edit records stands for the file on
disk. Blame is given the edits before that one, from all sessions. The truth comes from difflib, which the product's
matching does not use for this: a line is the session's if it is not in the file as the session first found it.

    found   the session's lines that blame gives to the session
    false   of blame's claims for the session, those for lines that are older than it
"""

from difflib import SequenceMatcher
from typing import NamedTuple

from sessionview.changes.blame import attribute, candidates
from sessionview.changes.gathering import SessionChanges
from sessionview.model import split_lines
from tests.conftest import indexed


class Accuracy(NamedTuple):
    files: int
    lines: int
    claims: int
    false_claims: int

    @property
    def found(self):
        return (self.claims - self.false_claims) / self.lines

    @property
    def false(self):
        return self.false_claims / self.claims


def cases(sessions):
    """A session, a file's change in it, the file as first found, and the last edit that has its original."""
    for changes in sessions:
        for file in changes.summary().project_files:
            first = file.edits[0].diff.read()
            later = [edit for edit in file.edits[1:] if edit.diff.read().original]
            if later and (first.created or first.original):
                yield changes.session, file, first.original or "", later[-1]


def new_lines(before, after):
    """Indexes. A line that only changed its whitespace is not new."""
    sides = [["".join(line.split()) for line in split_lines(text)] for text in (before, after)]
    operations = SequenceMatcher(None, *sides, autojunk=False).get_opcodes()
    return {index for tag, _, _, start, stop in operations if tag != "equal" for index in range(start, stop)}


def all_changes(history):
    return [SessionChanges.whole(history, session) for session in history.sessions.values()]


def measure(history, sessions, only_existing=False):
    files = lines = claims = false_claims = 0
    for session, file, before, last in cases(sessions):
        if only_existing and not before:
            continue
        edits = candidates(history, file.name, last.time)
        edits = [edit for edit in edits if edit.block.id != last.block.id]
        on_disk = last.diff.read().original
        origins = attribute(split_lines(on_disk), edits, file.path)
        claimed = {index for index, origin in enumerate(origins) if origin and origin.session.key == session.key}
        truth = new_lines(before, on_disk)
        files += 1
        lines += len(truth)
        claims += len(claimed)
        false_claims += len(claimed - truth)
    return Accuracy(files, lines, claims, false_claims)


if __name__ == "__main__":
    history = indexed()
    sessions = all_changes(history)
    for label, only_existing in (("all files", False), ("files that the session did not create", True)):
        result = measure(history, sessions, only_existing)
        print(
            f"{label}: {result.files} files, {result.lines} lines, {result.found:.1%} found, {result.false:.2%} false"
        )
