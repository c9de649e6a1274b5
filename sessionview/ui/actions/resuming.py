"""Going back into a session."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from sessionview import archive
from sessionview import resume as resuming
from sessionview.model import Problem
from sessionview.resume import Plan
from sessionview.tmux import TmuxPane
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.screens.question import Choice, Question

if TYPE_CHECKING:
    from sessionview.ui.app import Viewer
    from sessionview.ui.screens.main import MainScreen


def resume(screen: MainScreen, fork: bool) -> None:
    viewer = screen.viewer
    plan = resuming.in_existing_directory(resuming.plan(viewer.history, screen.session, fork))
    whereabouts = []
    choices = []
    if plan.pane:
        whereabouts.append(f"It is in tmux pane {plan.pane.name}.")
        choices.append(Choice("t", "go to that pane", partial(_go_to_pane, viewer, plan.pane)))
    try:
        plan.handover.program()
    except Problem as problem:
        viewer.push_screen(Question("Cannot resume", [str(problem), *whereabouts], choices))
        return
    if not plan.doubts:
        _hand_over(viewer, plan)
        return
    choices.append(Choice("y", "resume here" if plan.running else "resume", partial(_hand_over, viewer, plan)))
    if plan.running:
        choices.append(Choice("R", "fork instead", partial(resume, screen, fork=True)))
    viewer.push_screen(Question("Resume as a fork?" if fork else "Resume?", [*plan.doubts, *whereabouts], choices))


def _hand_over(viewer: Viewer, plan: Plan) -> None:
    async def restore() -> None:
        await asyncio.to_thread(archive.restore, viewer.history, plan.session)
        viewer.leave(plan.handover)

    if plan.session.archived:
        viewer.start(restore, BEFORE_NEXT_KEY)
    else:
        viewer.leave(plan.handover)


def _go_to_pane(viewer: Viewer, pane: TmuxPane) -> None:
    if attach := resuming.go_to(pane):
        viewer.leave(attach)


def copy_command(screen: MainScreen) -> None:
    plan = resuming.plan(screen.viewer.history, screen.session)
    if plan.session.archived:
        raise Problem("only the archive holds all of this session; r puts it back")
    screen.viewer.copy(plan.handover.as_shell())
