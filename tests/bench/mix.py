"""The mix of records in some Claude Code histories, side by side, to check the generator against real use."""

import argparse
from collections import Counter
from pathlib import Path

import orjson

from tests.bench.results import heading, row

KINDS_SHOWN = 10


def kind_of(record):
    """A record's type or, for a message, the type of its first block."""
    if record.get("type") not in ("user", "assistant"):
        return record.get("type")
    content = record["message"]["content"]
    block = content[0]["type"] if isinstance(content, list) and content else "text"
    return f"{record['type']} {block}"


class Mix:
    def __init__(self, folder):
        self.lines = Counter()
        self.bytes = Counter()
        self.beyond_ascii = 0
        for path in folder.rglob("*.jsonl"):
            with path.open("rb") as file:
                for line in file:
                    self._count(line)

    def _count(self, line):
        try:
            kind = kind_of(orjson.loads(line))
        except (ValueError, LookupError):
            kind = "damaged"
        self.lines[kind] += 1
        self.bytes[kind] += len(line)
        if not line.isascii():
            self.beyond_ascii += len(line)

    def shares(self, kind):
        return f"{self.lines[kind] / self.lines.total():.0%}; {self.bytes[kind] / self.bytes.total():.0%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="a projects/ folder")
    folders = parser.parse_args().folders
    mixes = [Mix(folder) for folder in folders]
    heading("Share of lines; of bytes", *map(str, folders))
    for kind, _ in mixes[0].bytes.most_common(KINDS_SHOWN):
        row(kind, *(mix.shares(kind) for mix in mixes))
    row("Bytes in lines that are not all ASCII", *(f"{mix.beyond_ascii / mix.bytes.total():.0%}" for mix in mixes))
    row("Bytes a line", *(f"{mix.bytes.total() // mix.lines.total():,}" for mix in mixes))


if __name__ == "__main__":
    main()
