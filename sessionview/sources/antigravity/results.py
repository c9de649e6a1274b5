"""The text of Antigravity's results, without the lines that are meant for the model."""

from __future__ import annotations

import re
from typing import NamedTuple

from sessionview.model import FileView, Hunk
from sessionview.sources import calls
from sessionview.sources.patches import unified

_TIMES = re.compile(r"\A(?:(?:Created|Completed) At: .*+\n?)++")
_OUTCOME = re.compile(
    r"\s*+The command (?:completed successfully|(?:failed|exited|completed) with (?:exit )?code:? (-?\d{1,9}))\.?"
    r"\s*+(?:(?:Output|Stdout):\n?\t*+)?"
)
_EXIT = re.compile(r"(?im)^[ \t]*+exit code:? (-?\d{1,9})")
_BACKGROUND = re.compile(r"\s*+Tool is running as a background task with task id: (\S++)")
_TASK_ENDED = re.compile(r'Task id "([^"\n]++)" (finished|was cancell?ed)[^\n]*+\n*+')
_SENDER = re.compile(r"\[Message\](?: (?!content=)\w++=\S++)*+ content=")
_LISTING_START = "The following code has been modified to include a line number"
_LISTING_END = "\nThe above content "
_WHOLE_FILE = "shows the entire, complete file"


def without_times(content: str) -> str:
    return _TIMES.sub("", content)


def command_result(text: str) -> tuple[str, int]:
    """A command's output and its exit code."""
    if outcome := _OUTCOME.match(text):
        return text[outcome.end() :], int(outcome[1] or 0)
    exited = _EXIT.search(text)
    return text, int(exited[1]) if exited else 0


def background_task(text: str) -> str:
    """The id under which a call went on in the background, if it did."""
    found = _BACKGROUND.match(text)
    return found[1].removesuffix(".") if found else ""


class SystemMessage(NamedTuple):
    text: str
    sender: str = ""
    task: str = ""
    """The background task whose end it reports. The text is then that task's result."""
    cancelled: bool = False


def system_message(content: str) -> SystemMessage:
    text = content.partition("<SYSTEM_MESSAGE>\n")[2] or content
    text = text.rstrip().removesuffix("</SYSTEM_MESSAGE>").lstrip()
    sender = ""
    if head := _SENDER.match(text):
        sender = head[0].partition(" sender=")[2].partition(" ")[0]
        text = text[head.end() :]
    ended = _TASK_ENDED.match(text)
    if not ended:
        return SystemMessage(text, sender)
    result = text[ended.end() :].partition("\nLog: file://")[0]
    return SystemMessage(result, sender, ended[1], ended[2] != "finished")


def edit_result(text: str) -> tuple[str, list[Hunk]]:
    """What is said before an edit's diff, and its hunks."""
    before, *sections = text.split("[diff_block_start]\n")
    patch = "".join(section.partition("[diff_block_end]")[0] for section in sections)
    return before.strip(), unified(patch)


def read_result(text: str) -> tuple[str, FileView | None]:
    """A file's numbered lines without their header and footer, and what they show of the file."""
    if _LISTING_START not in text:
        return text, None
    listing = text.partition(_LISTING_START)[2].partition("\n")[2]
    footer = ""
    if _LISTING_END in listing:
        listing, _, footer = listing.rpartition(_LISTING_END)
    view = calls.numbered_view(listing)
    if view and footer.startswith(_WHOLE_FILE):
        # What follows the last line break is listed as a line, even if it is empty.
        view = FileView(view.text.removesuffix("\n"), whole=True, to_end=True)
    return listing, view
