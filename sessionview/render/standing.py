"""The top of a session's overview: what was last said, what is left to do, what came of it and what it took."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil

from sessionview.model import Call
from sessionview.model.blocks import Commit
from sessionview.overview.excerpts import opening_words
from sessionview.overview.session import NetChange, Overview
from sessionview.overview.turns import Turn
from sessionview.render import diff, words
from sessionview.render.charts import bar_chart
from sessionview.render.rows import Line, Row, cells, dotted, fit, flow
from sessionview.text import one_line

LABEL_WIDTH = 9
EXCERPT_LENGTH = 1000
FILES_NAMED = 20


def summary(overview: Overview, width: int, longest: int) -> list[Row]:
    """What stands above the turns. No part of it takes more than `longest` rows."""
    if overview.session.deleted:
        return flow([("The transcript was deleted, and only its prompts remain.", "muted")], width)
    room = max(width - LABEL_WIDTH - 1, 1)
    commits = [_commit(commit) for commit in reversed(overview.commits)]
    addresses: list[Line] = [[(one_line(address), "")] for address in reversed(overview.pull_requests)]
    parts = {
        **_latest_words(overview, room, longest),
        "To do": _tasks(overview.task_list, room, longest),
        "Changed": [_net_change(overview.net_change)],
        "Commits": _first_few(commits, room, longest, "earlier"),
        "PR": _first_few(addresses, room, longest // 2, "earlier"),
        "Spent": [row.body for row in flow(_spending(overview), room)],
        "Context": _context(overview, room, longest - 1),
    }
    rows = []
    for label, lines in parts.items():
        for index, line in enumerate(lines):
            shown = "" if index else label
            rows.append(Row(fit(line, room), [(shown.ljust(LABEL_WIDTH), "muted")]))
    return rows


def _latest_words(overview: Overview, width: int, longest: int) -> dict[str, list[Line]]:
    """The recap if nothing was said since. An older one stands above the last reply, with its turn."""
    recap, reply = overview.recap, overview.last_reply
    said: dict[str, Line] = {}
    if recap:
        said["Recap"] = [(_prose(recap.text.partition("\n")[2]), "")]
    if reply and (not recap or reply.time > recap.time):
        said["Reply"] = [(_prose(reply.text), "")]
        if recap and (turn := overview.turn_of(recap.id)):
            said["Recap"] = [(f"At turn {turn.number}: ", "faint"), *said["Recap"]]
    return {label: _wrapped(line, width, ceil(longest / len(said))) for label, line in said.items()}


def _prose(markdown: str) -> str:
    return one_line(opening_words(markdown), EXCERPT_LENGTH)


def _wrapped(line: Line, width: int, longest: int) -> list[Line]:
    lines = [row.body for row in flow(line, width)]
    if len(lines) > longest:
        lines[longest - 1 :] = [fit([*lines[longest - 1], (" ", ""), *lines[longest], ("…", "")], width)]
    return lines


def _first_few(lines: list[Line], width: int, longest: int, rest: str) -> list[Line]:
    """The last that is shown says how many were left out."""
    if len(lines) <= longest:
        return lines
    *shown, last = lines[:longest]
    remark = [(f"  and {len(lines) - longest:,} {rest}", "faint")]
    return [*shown, [*fit(last, width - cells(remark)), *remark]]


def _tasks(task_list: Call | None, width: int, longest: int) -> list[Line]:
    """The open ones. A list that is too long to be whole ends in a heading, and its call's status has the count."""
    if not task_list or not task_list.items:
        return []
    lines: list[Line] = []
    for wanted, sign in ("active", ("◐ ", "accent")), ("open", ("○ ", "muted")):
        lines += [[sign, (one_line(text), "")] for mark, text in task_list.items if mark == wanted]
    if lines and any(mark == "heading" for mark, _ in task_list.items):
        return [*lines[: longest - 1], [(f"… {one_line(task_list.status)}", "faint")]]
    return _first_few(lines, width, longest, "more")


def _net_change(change: NetChange | None) -> Line:
    if change is None:
        return [("…", "faint")]
    if not change.files:
        return [("no net change to the project is recorded", "muted")]
    names = ", ".join(one_line(name.rpartition("/")[2]) for name in change.files[:FILES_NAMED])
    files = words.counted(len(change.files), "file")
    return dotted([diff.counts(change.added, change.removed), [(files, "")], [(names, "muted")]])


def _commit(commit: Commit) -> Line:
    return [(f"{one_line(commit.hash)} ".lstrip(), "warn"), (one_line(commit.subject), "")]


def _spending(overview: Overview) -> Line:
    session = overview.session
    parts: list[Line] = []
    if overview.working_time:
        parts.append([(f"{words.duration(overview.working_time)} of work", "")])
    if any(session.counts):
        parts.append([(words.money(session.cost, bool(session.unpriced)), "bold")])
    else:
        parts.append([("no usage recorded", "muted")])
    if delegated := sum(subagent.cost.dollars for subagent in overview.subagents):
        subagents = words.counted(len(overview.subagents), "subagent")
        parts.append([(f"{words.money(delegated)} of it in {subagents}", "muted")])
    return dotted(parts)


def _context(overview: Overview, width: int, height: int) -> list[Line]:
    turns = [turn for turn in overview.turns if turn.number is not None]
    highest = max((turn.context for turn in turns), default=0)
    if not highest:
        return []
    now = overview.context
    parts: list[Line] = []
    if now:
        window = f", {now.tokens / now.window:.0%} of {words.compact(now.window)}" if now.window else ""
        parts.append([(f"{words.compact(now.tokens)} tokens now{window}", "")])
    if not now or highest > now.tokens:
        parts.append([(f"highest {words.compact(highest)}", "muted")])
    if compactions := sum(turn.compactions for turn in turns):
        parts.append([("↓ ", "warn"), (words.counted(compactions, "compaction"), "muted")])
    chart = _context_chart(turns, width, min(height, 4)) if len(turns) > 1 else []
    return [dotted(parts), *chart]


def _context_chart(turns: Sequence[Turn], width: int, height: int) -> list[Line]:
    """When there are more turns than columns, a bar stands for the highest of several."""
    caption = " by turn"
    width = max(width - len(caption), 1)
    per_bar = ceil(len(turns) / width)
    groups = [turns[start : start + per_bar] for start in range(0, len(turns), per_bar)]
    step = min(width // len(groups), 3)
    bars = [max(turn.context for turn in group) for group in groups]
    lines = [list(line) for line in bar_chart(bars, height, step)]
    for index, group in enumerate(groups):
        if any(turn.compactions for turn in group):
            lines[0][index] = ("↓".ljust(step), "warn")
    lines[-1].append((caption, "faint"))
    return list(lines)
