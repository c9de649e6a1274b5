"""The one table of keys. Bindings, the footer, the help and the palette are all made from it."""

from __future__ import annotations

from typing import NamedTuple

from textual.binding import Binding, BindingType


class Key(NamedTuple):
    """A widget takes it by listing its action in `bindings` and having a method `action_<action>`."""

    action: str
    keys: str
    """As Textual names them. An action without any is in the palette alone."""
    description: str


MOVES = [
    Key("down", "j down", "Down"),
    Key("up", "k up", "Up"),
    Key("half_down", "ctrl+d", "Half a page down"),
    Key("half_up", "ctrl+u", "Half a page up"),
    Key("page_down", "pagedown", "A page down"),
    Key("page_up", "pageup", "A page up"),
    Key("start", "g home", "To the start"),
    Key("end", "G end", "To the end"),
]
PANE_MOVES = [
    Key("next_pane", "tab", "Next pane"),
    Key("previous_pane", "shift+tab", "Previous pane"),
    Key("left", "h left", "Pane to the left"),
    Key("right", "l right", "Pane to the right"),
    Key("collapse", "left", "In the tree: close a folder"),
    Key("expand", "right", "In the tree: open a folder"),
    Key("projects", "1", "Projects"),
    Key("sessions", "2", "Sessions"),
    Key("transcript", "3", "Transcript"),
    Key("enter", "enter", "Go in: session, subagent, image, edit"),
    Key("back", "escape", "Go back one step"),
]
GROUPS: dict[str, list[Key]] = {
    "Which session was that?": [
        Key("search", "/", "Search all projects"),
        Key("widen", "tab", "In the search: next list of hits"),
        Key("recall", "ctrl+r", "In the search: an earlier query"),
        Key("find", "f", "Find in this page, or narrow the tree"),
        Key("next_match", "n", "Next match"),
        Key("previous_match", "N", "Previous match"),
        Key("star", "s", "Star or unstar"),
        Key("name", "m", "Name this session"),
        Key("hide", "X", "Hide this session, or bring it back"),
        Key("sort_by_recency", "", "Sort sessions by recency"),
        Key("sort_by_size", "", "Sort sessions by size"),
        Key("sort_by_cost", "", "Sort sessions by cost"),
        Key("automated", "", "Hide or show automated sessions"),
    ],
    "What happened in it?": [
        Key("overview", "o", "Overview, turn by turn"),
        Key("previous_section", "[", "Previous prompt or file"),
        Key("next_section", "]", "Next prompt or file"),
        Key("fold", "space", "Toggle a fold"),
        Key("thinking", "t", "Open or close all thinking"),
        Key("tools", "x", "Open or close all tools, or a file's edits"),
        Key("conversation", "v", "Conversation only"),
        Key("parent", "p", "Go to a fork's or a subagent's parent"),
        Key("details", "i", "Details and raw record"),
        Key("usage", "u", "Usage and cost"),
        Key("usage_scope", "a", "In usage: this project or all"),
        Key("usage_measure", "t", "In usage: chart the cost or the tokens"),
    ],
    "What did it do to my code?": [
        Key("changes", "d", "Review the net change"),
        Key("side_by_side", "|", "Diffs side by side, or unified"),
        Key("save_file", "w", "Save the file as it stood"),
        Key("blame", "b", "Blame: the prompt behind each line"),
        Key("file_history", "H", "This file's history in all sessions"),
        Key("edit", "E", "Open the file or output in $EDITOR"),
    ],
    "Which one needs me?": [
        Key("next_blocked", "!", "Go to the next blocked session"),
        Key("resume", "r", "Resume"),
        Key("fork", "R", "Resume as a fork"),
    ],
    "Take it with you": [
        Key("copy", "y", "Copy the block, or a part of it"),
        Key("copy_resume", "Y", "Copy the resume command"),
        Key("export", "e", "Export; on an image, save it"),
        Key("archive", "A", "Turn the archive on or off"),
        Key("unarchive", "", "Remove this session from the archive"),
    ],
    "Move": [*MOVES, *PANE_MOVES, Key("zoom", "z", "Zoom this pane")],
    "Program": [
        Key("help", "?", "Help"),
        Key("command_palette", "ctrl+p", "Command palette"),
        Key("change_theme", "", "Choose a theme"),
        Key("demo", "D", "With no history: try the demo"),
        Key("suspend_process", "ctrl+z", "Suspend to the shell"),
        Key("interrupt", "ctrl+c", "Copy the selection, if any, or quit"),
        Key("quit", "q", "Close a dialog, or quit"),
    ],
}
BY_ACTION = {key.action: key for group in GROUPS.values() for key in group}
MOVING = [key.action for key in MOVES]
MOVING_FROM_A_BOX = ["down", "up", "page_down", "page_up"]
"""The moves whose keys a text box does not use."""

_SHOWN = {"escape": "esc", "down": "↓", "up": "↑", "left": "←", "right": "→", "pagedown": "pgdn", "pageup": "pgup"}


def bindings(*actions: str, **hints: str) -> list[BindingType]:
    """Bindings for these actions. `hints` are actions too, each with its word for the footer, in the footer's order.

    A widget may give a hint for an action that it does not have: the key then goes on to its ancestors.
    """
    hinted = [binding(action, word) for action, word in hints.items()]
    return [*hinted, *(binding(action) for action in actions if action not in hints)]


def binding(action: str, hint: str = "", *, runs: str = "", shown_as: str = "", priority: bool = False) -> Binding:
    """`runs` replaces the action that the key calls, and `shown_as` the key's name in the footer."""
    keys = ",".join(BY_ACTION[action].keys.split())
    display = shown_as or shown(action)[0]
    return Binding(keys, runs or action, hint, show=bool(hint), key_display=display, priority=priority)


def forwarded(to: str, *actions: str) -> list[BindingType]:
    """Bindings that call `action_<to>` with the action's name, for a widget that steers another."""
    return [binding(action, runs=f"{to}({action!r})") for action in actions]


def shown(action: str) -> list[str]:
    """An action's keys, as people write them."""
    return [_SHOWN.get(key, key) for key in BY_ACTION[action].keys.split()]
