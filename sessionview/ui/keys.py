"""The one table of keys. It feeds the key handling, the footer, the help and the palette."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Action(NamedTuple):
    """A view takes an action by having a method `do_<name>`, which may return False to pass it on."""

    name: str
    keys: str
    description: str


GROUPS: dict[str, list[Action]] = {
    "Find": [
        Action("search", "/", "Search prompts in all projects"),
        Action("widen", "tab", "Widen the search: prompts, conversation, all"),
        Action("find", "f", "Find in this transcript"),
        Action("next_match", "n", "Next match"),
        Action("previous_match", "N", "Previous match"),
        Action("outline", "o", "Outline of prompts"),
        Action("changes", "d", "This session's changes, by file"),
        Action("file_history", "H", "History of this block's file"),
    ],
    "Session": [
        Action("resume", "r", "Resume"),
        Action("fork", "R", "Resume as a fork"),
        Action("copy", "y", "Copy the block's source text"),
        Action("copy_resume", "Y", "Copy the resume command"),
        Action("export", "e", "Export; on an image, save it"),
        Action("star", "s", "Star or unstar"),
        Action("details", "i", "Details and raw record"),
        Action("parent", "p", "Go to a fork's or a subagent's parent"),
        Action("usage", "u", "Usage and cost"),
        Action("usage_scope", "a", "In usage: this project or all"),
    ],
    "Read": [
        Action("enter", "enter", "Go in: session, subagent, image; or toggle a fold"),
        Action("fold", "space", "Toggle a fold"),
        Action("back", "escape", "Go back one step"),
        Action("previous_prompt", "[", "Previous prompt"),
        Action("next_prompt", "]", "Next prompt"),
        Action("thinking", "t", "Open or close all thinking"),
        Action("tools", "x", "Open or close all tools"),
        Action("conversation", "v", "Conversation only"),
    ],
    "Move": [
        Action("down", "j down", "Down"),
        Action("up", "k up", "Up"),
        Action("half_down", "ctrl+d", "Half a page down"),
        Action("half_up", "ctrl+u", "Half a page up"),
        Action("page_down", "pagedown", "A page down"),
        Action("page_up", "pageup", "A page up"),
        Action("start", "g home", "To the start"),
        Action("end", "G end", "To the end"),
    ],
    "Panes": [
        Action("next_pane", "tab", "Next pane"),
        Action("previous_pane", "shift+tab", "Previous pane"),
        Action("collapse", "left", "In the tree: close a folder"),
        Action("expand", "right", "In the tree: open a folder"),
        Action("left", "h left", "Pane to the left"),
        Action("right", "l right", "Pane to the right"),
        Action("projects", "1", "Projects"),
        Action("sessions", "2", "Sessions"),
        Action("transcript", "3", "Transcript"),
        Action("zoom", "z", "Zoom this pane"),
    ],
    "Organise": [
        Action("sort_recent", "", "Sort sessions by recency"),
        Action("sort_size", "", "Sort sessions by size"),
        Action("sort_cost", "", "Sort sessions by cost"),
        Action("automated", "", "Hide or show automated sessions"),
        Action("theme", "", "Choose a theme"),
        Action("archive", "A", "Turn the archive on or off"),
        Action("unarchive", "", "Remove this session from the archive"),
        Action("demo", "D", "With no history: try the demo"),
    ],
    "Program": [
        Action("help", "?", "Help"),
        Action("palette", "ctrl+p", "Command palette"),
        Action("suspend", "ctrl+z", "Suspend to the shell"),
        Action("interrupt", "ctrl+c", "Copy the selection if there is one, else quit"),
        Action("quit", "q", "Close an overlay, else quit"),
    ],
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}

_SHOWN = {"escape": "esc", "down": "↓", "up": "↑", "left": "←", "right": "→", "pagedown": "pgdn", "pageup": "pgup"}


def bound_to(key: str) -> list[str]:
    return [name for name, action in ACTIONS.items() if key in action.keys.split()]


def shown(name: str) -> list[str]:
    return [_SHOWN.get(key, key) for key in ACTIONS[name].keys.split()]


def perform(names: Sequence[str], handlers: Iterable[object]) -> None:
    """Give the first handler that wants one of these actions its turn."""
    for handler in handlers:
        for name in names:
            if (method := getattr(handler, f"do_{name}", None)) and method() is not False:
                return
