"""Which part of the archive belongs to a config folder, and where the original of each copy is."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from sessionview.sources.archived import disk, keeping
from sessionview.sources.archived.joining import continues
from sessionview.sources.base import Part, Source, file_part, find_files, same_place
from sessionview.sources.claude.source import ClaudeSource

OUTPUTS = "tool-results"


@dataclass(frozen=True, kw_only=True)
class ArchiveSource(ClaudeSource):
    archive: Path
    """The whole archive's folder."""
    homes: tuple[ClaudeSource, ...]
    """Where its originals are: one config folder, or any of them for copies that do not record theirs."""

    @property
    def home(self) -> ClaudeSource:
        """Where its sessions go back to."""
        return self.homes[0]

    @property
    def is_unsorted(self) -> bool:
        return self.root == self.archive

    def resume_environment(self) -> dict[str, str]:
        return self.home.resume_environment()

    def record_origin(self) -> None:
        if not (self.root / "origin").exists():
            disk.write(BytesIO(os.fsencode(_portable(self.home.root))), self.root / "origin")

    def scan(self) -> Iterator[Part]:
        """Unlike any other source's, this scan may write: a copy takes in an original that no longer extends it.

        So one of the two always holds the whole session, whether or not archiving is on. A failure to write is raised
        only after every part has been given.
        """
        try:
            self._take_back_displaced()
        except OSError:
            yield from super().scan()
            raise
        yield from self._joined(super().scan())

    def parts_at(self, changed: Set[str]) -> Iterator[Part] | None:
        copies = set(changed)
        for home in self.homes:
            for original in home.paths_inside(changed):
                within = os.path.relpath(original, home.folder)
                name = within.partition(os.sep)[2] or within
                places = (f"{self.folder}/{folder}/{name}" for folder in disk.listing(self.folder))
                copies.update(filter(os.path.isfile, places))
        parts = super().parts_at(copies)
        return None if parts is None else self._joined(parts)

    def _joined(self, copies: Iterable[Part]) -> Iterator[Part]:
        failure = None
        originals = Originals(self)
        for copy in copies:
            try:
                original = originals.find(copy.path)
                if original and _has_diverged(original, copy):
                    copy = self._take_in(original.path, copy.path)
            except FileNotFoundError:
                pass
            except OSError as error:
                failure = error
            yield copy
        if failure:
            raise OSError(failure.errno, f"a copy cannot be joined with its original: {failure.strerror}")

    def _take_in(self, original: str, copy: str) -> Part:
        with disk.locked(self.archive), open(original, "rb") as content:
            if os.path.exists(copy):
                keeping.keep(content, Path(copy), self.root)
                _bring_outputs(Path(original), Path(copy))
        return file_part(copy)

    def _take_back_displaced(self) -> None:
        """0.1 let a stub displace the session that it continues. Each step can be repeated, so a kill costs nothing."""
        superseded = self.root / "superseded"
        names = disk.listing(superseded) if self.is_unsorted else []
        for name in sorted(filter(re.compile(r"\d{8}T").match, names), reverse=True):
            shelf = superseded / name
            if (shelf / "examined").exists():
                continue
            for part in find_files(shelf, ".jsonl", 6):
                _, *inside = Path(part.path).relative_to(shelf).parts
                self._take_back(Path(part.path), Path(*inside))
            # An archive that is read-only is examined each time.
            with suppress(OSError):
                (shelf / "examined").touch(0o600)

    def _take_back(self, version: Path, name: Path) -> None:
        for folder in disk.listing(self.folder):
            copy = self.folder / folder / name
            with suppress(FileNotFoundError, NotADirectoryError):
                if not copy.samefile(version) and continues(version.read_bytes(), copy.read_bytes()):
                    with disk.locked(self.archive):
                        keeping.take_back(version.read_bytes(), copy)


def _has_diverged(original: Part, copy: Part) -> bool:
    if original.modified == copy.modified and original.size <= copy.size:
        return False
    return not keeping.only_grew(original.path, copy.path)


def _bring_outputs(original: Path, copy: Path) -> None:
    """Outputs that were too large for their records are looked for beside the transcript that is read."""
    outputs = original.with_suffix("") / OUTPUTS
    for name in disk.listing(outputs):
        output = outputs / name
        target = copy.with_suffix("") / OUTPUTS / name
        is_own_file = output.is_file() and output.resolve() == outputs.parent.resolve() / OUTPUTS / name
        if is_own_file and not target.exists():
            with output.open("rb") as content:
                keeping.mirror(content, target)


class Originals:
    """Finds the originals of an archive's transcripts, as they stand when it is first asked."""

    def __init__(self, archive: ArchiveSource) -> None:
        self._archive = archive
        self._prefix = str(archive.folder)
        self._folders = [str(home.folder) for home in archive.homes]
        self._by_name: dict[str, str] | None = None

    def find(self, copy: str) -> Part | None:
        """In the same place or, for a session that has moved, in any folder."""
        for path in self._candidates(copy):
            try:
                return file_part(path)
            except OSError:
                continue
        return None

    def _candidates(self, copy: str) -> Iterator[str]:
        for folder in self._folders:
            yield folder + copy.removeprefix(self._prefix)
        if self._by_name is None:
            self._by_name = {path.rpartition(os.sep)[2]: path for path in self._main_files()}
        name = copy.rpartition(os.sep)[2]
        if name in self._by_name and self._archive.is_id(name.removesuffix(".jsonl")):
            yield self._by_name[name]

    def _main_files(self) -> Iterator[str]:
        for home, top in zip(self._archive.homes, self._folders, strict=True):
            if home.bare:
                yield from (part.path for part in find_files(top, ".jsonl", 6))
                continue
            for folder in disk.listing(top):
                yield from (f"{top}/{folder}/{name}" for name in disk.listing(f"{top}/{folder}"))


def archives_for(stores: Iterable[Source], archive: Path, with_unsorted: bool) -> list[ArchiveSource]:
    """The archive of each of Claude Code's stores, and then the copies that do not record theirs."""
    # A store may be the archive under another name, given with --root.
    homes = tuple(
        store
        for store in stores
        if isinstance(store, ClaudeSource) and not store.folder.resolve().is_relative_to(archive.resolve())
    )
    found = [
        ArchiveSource(_folder_for(home.root, archive), "archive", archive=archive, homes=(home,)) for home in homes
    ]
    if with_unsorted and homes:
        found.append(ArchiveSource(archive, "archive", archive=archive, homes=homes))
    return found


def _folder_for(config: Path, archive: Path) -> Path:
    """Named for the config folder, unless that was first archived under another spelling of its path."""
    path = _portable(config)
    label = re.sub(r"[^A-Za-z0-9]+", "-", path).strip("-")[-60:]
    own = archive / "configs" / f"{label}-{zlib.crc32(os.fsencode(path)):08x}"
    if own.exists():
        return own
    for name in sorted(disk.listing(own.parent)):
        with suppress(OSError):
            origin = os.path.expanduser(os.fsdecode((own.parent / name / "origin").read_bytes()))
            if same_place(origin, config):
                return own.parent / name
    return own


def _portable(path: Path) -> str:
    """From `~`, so that the archive still fits when the home folder has another name."""
    if path.is_relative_to(Path.home()):
        return str("~" / path.relative_to(Path.home()))
    return str(path)
