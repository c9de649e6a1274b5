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
    try:
        plan.handover.program()
    except Problem as problem:
        viewer.push_screen(Question("Cannot resume", [str(problem)]))
        return
    if not plan.doubts:
        _hand_over(viewer, plan)
        return
    choices = [Choice("y", "resume", partial(_hand_over, viewer, plan))]
    if plan.pane:
        choices.insert(0, Choice("t", f"go to tmux pane {plan.pane.name}", partial(_go_to_pane, viewer, plan.pane)))
    if plan.running:
        choices.append(Choice("R", "fork instead", partial(resume, screen, fork=True)))
    viewer.push_screen(Question("Resume as a fork?" if fork else "Resume?", plan.doubts, choices))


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
        raise Problem("only the archive holds this session; r puts it back")
    screen.viewer.copy(plan.handover.as_shell())
