"""Taking things out of the viewer: the clipboard, exports and the editor."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sessionview import editor
from sessionview.export import wording
from sessionview.export.clips import Clip, clips_of, last_reply
from sessionview.export.documents import Export, deliver
from sessionview.export.excerpt import turn_count
from sessionview.export.files import proposed_path
from sessionview.export.options import EXACT_FORMATS, FORMATS, SUFFIXES, Options
from sessionview.model import Block, Problem, Session
from sessionview.model.turns import numbered
from sessionview.processes import in_background
from sessionview.render import words
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.pages.page import Page, Target
from sessionview.ui.pages.transcript import TranscriptPage
from sessionview.ui.screens.export_form import ExportForm, ExportOrder, Standpoint
from sessionview.ui.screens.picker import Option, Picker
from sessionview.ui.screens.save_as import SaveAs

if TYPE_CHECKING:
    from sessionview.ui.app import Viewer
    from sessionview.ui.screens.main import MainScreen


def copy(screen: MainScreen) -> None:
    """The selection if there is one. From the list, the last reply; from a page or a hit, a part of the block."""
    page = screen.page
    here = screen.navigator.here
    if selected := page.view.selected_text:
        screen.viewer.copy(selected)
    elif here.focus == "reader" or here.search:
        _when_loaded(page, partial(_copy_part, page))
    else:
        _when_loaded(here.pages[0], partial(_copy_last_reply, here.pages[0]))


def export(screen: MainScreen) -> None:
    viewer = screen.viewer
    target = screen.page.target
    first_page = screen.navigator.here.pages[0]

    async def ask() -> None:
        form = ExportForm(_standpoint(screen.page.target, first_page))
        viewer.push_screen(form, partial(_take_order, viewer, target.session))

    _when_loaded(first_page, ask)


def edit(screen: MainScreen) -> None:
    _when_loaded(screen.page, partial(_edit, screen.page))


def _when_loaded(page: Page, job: Callable[[], Awaitable[None]]) -> None:
    """The next key waits, since it may be meant for what the job opens."""

    async def run() -> None:
        await page.loaded.wait()
        await job()

    page.start(run, BEFORE_NEXT_KEY)


def _blocks_of(page: Page) -> Sequence[Block]:
    return page.document.blocks if isinstance(page, TranscriptPage) else ()


async def _copy_last_reply(page: Page) -> None:
    page.viewer.copy(last_reply(_blocks_of(page)), " · the last reply")


async def _copy_part(page: Page) -> None:
    viewer = page.viewer
    target = page.target
    clips = [Clip(label, text) for label, text in target.clips]
    if not clips and target.block:
        clips = await asyncio.to_thread(clips_of, target.block)
    if not clips:
        raise Problem("there is no text to copy here")
    if len(clips) == 1:
        viewer.copy(clips[0].text)
        return

    def chosen(text: str | None) -> None:
        if text is not None:
            viewer.copy(text)

    viewer.push_screen(Picker("Copy", [Option(clip.label, clip.text, clip.gist) for clip in clips]), chosen)


def _standpoint(target: Target, first_page: Page) -> Standpoint:
    """`first_page` is the transcript of the session in the list, which a page may have led away from."""
    if first_page.session.key != target.session.key:
        return Standpoint(max(target.session.prompts, 1))
    blocks = _blocks_of(first_page)
    if target.thread != first_page.target.thread:
        return Standpoint(turn_count(blocks), subagent=target.thread)
    block_id = target.block.id if target.block else ""
    turn = next((turn for turn, block in numbered(blocks) if block.id == block_id), None)
    return Standpoint(turn_count(blocks), turn)


def _take_order(viewer: Viewer, session: Session, order: ExportOrder | None) -> None:
    if order is None:
        return
    start = partial(_start_export, viewer, session, order.options)
    if order.to_clipboard:
        start(None, False)
        return
    with viewer.reporting():
        viewer.push_screen(SaveAs(proposed_path(session, SUFFIXES[order.options.format]), start))


def _start_export(viewer: Viewer, session: Session, options: Options, path: Path | None, overwrite: bool) -> None:
    """A file's suffix may choose another format, but never one that is not masked."""
    named = FORMATS.get(path.suffix.lower()) if path else None
    if named in EXACT_FORMATS and named != options.format:
        raise Problem(f"that name is for {named}, which is not masked; choose {named} in the form, or another name")
    if named and named != options.format:
        options = options._replace(format=named, rewound=options.rewound and options.format not in EXACT_FORMATS)

    async def run() -> None:
        async for written in in_background(deliver, viewer.history, session, options, path, overwrite):
            if path:
                viewer.say(f"Saved {words.short_path(str(path))}{_remark(written)}")
            else:
                viewer.copy(written.text, _remark(written))

    viewer.say("Exporting…")
    viewer.finish_before_leaving(run)


def _remark(written: Export) -> str:
    if written.exposed:
        return f" · it seems to hold {words.counted(written.exposed, 'credential')}, unmasked"
    return f" · {wording.masked_note(written.masked)}" if written.masked else ""


async def _edit(page: Page) -> None:
    viewer = page.viewer
    target = page.target
    spot = editor.Spot(target.path, target.line) if target.path else None
    opening = await asyncio.to_thread(editor.opening_for, viewer.history, target.session, target.block, spot)
    command = editor.command_for(opening)
    if opening.note:
        viewer.say(opening.note)
    # An exception that left this block would leave the viewer suspended.
    with viewer.suspend(), viewer.reporting():
        editor.run(command)
