"""A session that works on files and records them as Claude Code does, with as much or as little as a test wants."""

import re
import subprocess
from difflib import unified_diff

from sessionview.changes.gathering import SessionChanges
from sessionview.changes.lines import keeping_breaks
from sessionview.demo.script import Script
from sessionview.sources.patches import unified
from tests.conftest import indexed


def numbered(count, indent=""):
    return "".join(f"{indent}statement_number_{number}()\n" for number in range(1, count + 1))


def structured_patch(before, after):
    sides = [keeping_breaks(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text)) for text in (before, after)]
    rows = (row if row.endswith("\n") else row + "\n\\ No newline at end of file\n" for row in unified_diff(*sides))
    return [
        {"oldStart": hunk.old_start or 1, "newStart": hunk.new_start or 1, "lines": hunk.lines}
        for hunk in unified("".join(rows))
    ]


class Work(Script):
    """`disk` is what the files hold. `record` is `all`, `patch` for no original, or `call` for no details at all."""

    def __init__(self, *arguments, disk=None, **options):
        super().__init__(*arguments, **options)
        self.disk = {} if disk is None else disk
        self.checkpoints = {}

    def replace(self, name, old, new, record="all", everywhere=False):
        path, before = f"{self.cwd}/{name}", self.disk[name]
        assert everywhere or before.count(old) == 1
        takes_newline = not new and not old.endswith("\n") and old + "\n" in before
        self.disk[name] = before.replace(old + "\n" if takes_newline else old, new)
        details = {"oldString": old, "newString": new, **self._outcome(name, before, record)}
        arguments = {"file_path": path, "old_string": old, "new_string": new, "replace_all": everywhere}
        return self.tool("Edit", arguments, f"The file {path} has been updated.", None if record == "call" else details)

    def put(self, name, text, record="all"):
        path, before = f"{self.cwd}/{name}", self.disk.get(name)
        self.disk[name] = text
        if before is None:
            said, details = f"File created successfully at: {path}", {"type": "create", "structuredPatch": []}
        else:
            said, details = (
                f"The file {path} has been updated.",
                {"type": "update", **self._outcome(name, before, record)},
            )
        details["content"] = text
        return self.tool("Write", {"file_path": path, "content": text}, said, None if record == "call" else details)

    def look(self, name, first=1, count=2000):
        path, lines = f"{self.cwd}/{name}", self.disk[name].split("\n")
        shown = lines[first - 1 : first - 1 + count]
        file = {"content": "\n".join(shown), "numLines": len(shown), "startLine": first, "totalLines": len(lines)}
        output = "\n".join(f"{number}\t{line}" for number, line in enumerate(shown, first))
        return self.tool("Read", {"file_path": path}, output, {"type": "text", "file": file})

    def checkpoint(self, name, data=None):
        stored = f"{len(self.checkpoints):016x}@v2"
        self.checkpoints[stored] = self.disk[name].encode() if data is None else data
        backup = {"backupFileName": stored, "version": 2, "backupTime": self.wait(1)._timestamp()}
        return self.raw({"type": "file-history-snapshot", "snapshot": {"trackedFileBackups": {name: backup}}})

    def helper(self):
        child = self.agent("Help", "Do a part of it")
        child.disk = self.disk
        return child

    def save(self, config_dir):
        for name, data in self.checkpoints.items():
            path = config_dir / "file-history" / self.id / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return super().save(config_dir)

    def _outcome(self, name, before, record):
        return {
            "originalFile": before if record == "all" else None,
            "structuredPatch": structured_patch(before, self.disk[name]),
        }


def changes_of(script, root):
    script.save(root)
    history = indexed(root)
    return SessionChanges.whole(history, history.find(script.id))


def changed_rows(file):
    return [row for stage in file.stages for hunk in stage.hunks for row in hunk.lines if row[0] in "+-"]


def patched(files, patch, folder):
    """What `git apply` makes of these files."""
    folder.mkdir()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    if patch:
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=folder, check=True)
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in folder.rglob("*") if path.is_file()}
