"""Where lines of a file came from, as people read it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessionview.render.rows import Run
from sessionview.sources import titles
from sessionview.text import one_line

if TYPE_CHECKING:
    from sessionview.changes.blame import Edit

SELF_EXPLAINING = 30
"""A shorter prompt, such as "yes", is followed by its session's title."""


def prompt_text(prompt: str, limit: int = 400) -> str:
    """On one line. A plan that was handed in goes by its title."""
    return one_line(f"Plan: {titles.plan_title(prompt)}" if titles.is_plan(prompt) else prompt, limit)


def heading(edit: Edit, when: str) -> list[Run]:
    prompt = prompt_text(edit.prompt)
    line = [(one_line(edit.session.id)[:8] + "  ", "accent"), (when + "  ", "muted")]
    if prompt:
        line.append((prompt + "  ", ""))
    if len(prompt) < SELF_EXPLAINING and prompt != edit.session.title:
        line.append((one_line(edit.session.title), "muted"))
    return line
