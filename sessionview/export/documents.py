"""From options to a finished document. A format, or masking, is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sessionview.export import cutting, turns
from sessionview.export.excerpt import Excerpt, chosen, turn_count
from sessionview.export.files import save
from sessionview.export.options import EXACT_FORMATS, Options
from sessionview.export.threads import SessionThreads
from sessionview.history import History
from sessionview.model import Block, Problem, Session
from sessionview.model.turns import numbered

if TYPE_CHECKING:
    from sessionview.changes.gathering import Summary
    from sessionview.export.masking import Masker


class Export(NamedTuple):
    text: str
    masked: int = 0
    """How many different credentials were masked."""
    exposed: int = 0
    """How many were seen in a patch, which must stay exact to apply."""

    @property
    def data(self) -> bytes:
        """A patch may hold bytes that are not UTF-8."""
        return self.text.encode(errors="surrogateescape")


def document(history: History, session: Session, options: Options) -> Export:
    threads = SessionThreads(history, session)
    if options.format == "patch":
        return _patch(threads, options)
    excerpt = chosen(threads, options)
    if options.format == "json":
        from sessionview.export.data import transcript_json
        from sessionview.status import statuses

        return Export(transcript_json(session, statuses(history).get(session.key), shortened(excerpt, options)))

    masker = _masker(threads, options)
    session = masker.session(session)
    excerpt = shortened(excerpt.changed(masker.block), options)
    if options.format == "text":
        from sessionview.export.text import plain_text

        return Export(plain_text(session, excerpt, masker.count), masker.count)
    if options.format == "markdown":
        from sessionview.export.markdown import page

        return Export(page(session, excerpt, masker.count), masker.count)

    from sessionview.export.html import HtmlPage

    changes = _changes(threads, options) if options.tools else None
    return Export(HtmlPage(session, masker).render(excerpt, changes), masker.count)


def deliver(
    history: History, session: Session, options: Options, path: Path | None, overwrite: bool
) -> Iterator[Export]:
    """A job for a background process. A document that is saved comes back without its text."""
    history.reload()
    written = document(history, session, options)
    if path:
        save(path, written.data, overwrite)
        written = written._replace(text="")
    yield written


def shortened(excerpt: Excerpt, options: Options) -> Excerpt:
    """It must be masked first, or a cut could leave half of a secret unrecognised."""
    if not excerpt.focus or not options.cut:
        return excerpt
    return excerpt.changed(partial(_cut, excerpt.focus))


def _cut(focus: str, block: Block) -> Block:
    return cutting.cut_block(block, cutting.FOCUS_LENGTH if block.id == focus else cutting.NEIGHBOUR_LENGTH)


def _masker(threads: SessionThreads, options: Options) -> Masker:
    """It knows the secrets of the whole session, since what is left out may be what gives one away."""
    from sessionview.export.masking import Masker

    masker = Masker(options.mask and options.format not in EXACT_FORMATS)
    if masker.enabled:
        for read in threads.all():
            for block in read.blocks:
                masker.learn(block)
    return masker


def _changes(threads: SessionThreads, options: Options) -> Summary | None:
    """The net change of the chosen turns. Other parts of a session, such as turns with gaps, have none."""
    from sessionview.changes.gathering import SessionChanges

    if options.around or options.subagent:
        return None
    since = 0.0
    until = inf
    if options.turns:
        blocks = threads.main.blocks
        run, *others = turns.runs(turns.parse(options.turns, turn_count(blocks)))
        if others:
            return None
        starts = {turn: block.time for turn, block in numbered(blocks) if block.kind == "prompt"}
        if run.start > 1:
            since = starts[run.start]
        until = starts.get(run.stop, inf)
    return SessionChanges.whole(threads.history, threads.session).summary(since=since, until=until)


def _patch(threads: SessionThreads, options: Options) -> Export:
    from sessionview.changes.patch import git_patch
    from sessionview.export.masking import Masker

    changes = _changes(threads, options)
    if changes is None:
        raise Problem("a patch is of the whole session or of consecutive turns")
    text = git_patch(changes).decode(errors="surrogateescape")
    masker = Masker(options.mask)
    masker.text(text)
    return Export(text, exposed=masker.count)
