"""A session's overview as a list of items: where it stands, its turns, its subagents and its heaviest results."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil
from typing import NamedTuple

from sessionview.model import Block, Call
from sessionview.overview.context import Context
from sessionview.overview.excerpts import opening_words
from sessionview.overview.session import HeavyResult, Overview, Subagent
from sessionview.overview.turns import Cost, Turn
from sessionview.render import diff, tools, words
from sessionview.render.charts import bar_chart
from sessionview.render.rows import Line, Row, Run, cells, dotted, fit, flow, spread, width_of
from sessionview.text import one_line
from sessionview.transcript import Thread

LABEL_WIDTH = 9
COST_WIDTH = 9
CONTEXT_WIDTH = 8
ROOM_FOR_TIMES = 90
ROOMY_PART = 5
EXCERPT_LENGTH = 1000
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


class Item(NamedTuple):
    """Some rows. One that leads somewhere has a thread, and the text by which typing finds it."""

    rows: Callable[[int], list[Row]]
    text: str = ""
    thread: Thread | None = None
    block: str = ""
    """Where to land in the thread. Empty for its start."""


class Section(NamedTuple):
    heading: Callable[[int], list[Row]]
    items: list[Item]


def context_words(context: Context) -> str:
    share = f" ({context.tokens / context.window:.0%})" if context.window else ""
    return f"{words.compact(context.tokens)} context{share}"


def whole_page(overview: Overview, width: int) -> list[Row]:
    rows = [Row(fit([(overview.session.title, "bold")], width)), Row(), *summary(overview, width, ROOMY_PART)]
    for section in sections(overview):
        rows += section.heading(width)
        rows += (row for item in section.items for row in item.rows(width))
    return rows


def summary(overview: Overview, width: int, longest: int) -> list[Row]:
    """What stands above the turns. No part of it takes more than `longest` rows."""
    room = max(width - LABEL_WIDTH - 1, 1)
    parts = {
        **_latest_words(overview, room, longest),
        "To do": _tasks(overview.task_list, longest),
        "Changed": _change(overview),
        "Commits": _commits(overview, longest),
        "Pull req": _pull_requests(overview, longest),
        "Spent": [row.body for row in flow(_spending(overview), room)],
        "Context": _context(overview, room, longest - 1),
    }
    rows = []
    for label, lines in parts.items():
        for index, line in enumerate(lines):
            shown = "" if index else label
            rows.append(Row(fit(line, room), [(shown.ljust(LABEL_WIDTH), "muted")]))
    return rows


def sections(overview: Overview) -> list[Section]:
    """Those that have any items."""
    main = overview.transcript.thread
    digits = len(str(len(overview.turns)))
    cwd = overview.session.cwd
    turns = [
        Item(partial(_turn_rows, turn, digits, cwd), _turn_text(turn), main, turn.first.id) for turn in overview.turns
    ]
    if overview.unplaced.dollars or overview.unplaced.partial:
        turns.append(Item(partial(_unplaced_rows, overview.unplaced, digits)))
    subagents = [Item(partial(_subagent_rows, each, digits), each.task, each.thread) for each in overview.subagents]
    results = [
        Item(partial(_result_rows, result, digits, cwd), _call_words(result.block, cwd), main, result.block.id)
        for result in overview.heavy_results
    ]
    found = [
        Section(partial(_heading, "Turns", f"context{'cost':>{COST_WIDTH}}"), turns),
        Section(partial(_heading, "Added most to the context", "tokens"), results),
        Section(partial(_heading, "Subagents", "cost"), subagents),
    ]
    return [section for section in found if section.items]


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


def _first_few(lines: list[Line], longest: int, rest: str) -> list[Line]:
    """The last of them says how many were left out."""
    if len(lines) <= longest:
        return lines
    return [*lines[: longest - 1], [(f"… {len(lines) - longest + 1:,} {rest}", "faint")]]


def _tasks(task_list: Call | None, longest: int) -> list[Line]:
    """The open ones. A list that is too long to be whole ends in a heading, and its call's status has the count."""
    if not task_list or not task_list.items:
        return []
    lines: list[Line] = []
    for wanted, sign in ("active", ("◐ ", "accent")), ("open", ("○ ", "muted")):
        lines += [[sign, (one_line(text), "")] for mark, text in task_list.items if mark == wanted]
    if lines and any(mark == "heading" for mark, _ in task_list.items):
        return [*lines[: longest - 1], [(f"… {one_line(task_list.status)}", "faint")]]
    return _first_few(lines, longest, "more")


def _change(overview: Overview) -> list[Line]:
    changes = overview.changes
    if changes is None:
        return []
    files = changes.project_files
    if not files:
        return [[("no net change to the project is recorded", "muted")]]
    names = ", ".join(one_line(file.name.rpartition("/")[2]) for file in files[:20])
    counts = diff.counts(changes.added, changes.removed)
    return [dotted([counts, [(words.counted(len(files), "file"), "")], [(names, "muted")]])]


def _commits(overview: Overview, longest: int) -> list[Line]:
    commits = overview.changes.commits if overview.changes else ()
    lines: list[Line] = [
        [(f"{one_line(commit.hash)} ".lstrip(), "warn"), (one_line(commit.subject), "")] for commit in reversed(commits)
    ]
    return _first_few(lines, longest, "earlier")


def _pull_requests(overview: Overview, longest: int) -> list[Line]:
    addresses = overview.changes.pull_requests if overview.changes else ()
    return _first_few([[(one_line(address), "")] for address in reversed(addresses)], longest - 1, "earlier")


def _spending(overview: Overview) -> Line:
    session = overview.session
    parts: list[Line] = [[(f"{words.duration(overview.working_time)} of work", "")]]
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


def _heading(title: str, columns: str, width: int) -> list[Row]:
    return [Row(), spread([(title, "bold")], [(columns, "faint")], width)]


def _number(turn: Turn | None, digits: int) -> list[Run]:
    number = turn.number if turn and turn.number else ""
    return [(f"{number:>{digits}} ", "muted")]


def _cost(cost: Cost, inherited: bool = False) -> Run:
    if cost.dollars or cost.partial:
        return f"{words.money(cost.dollars, cost.partial):>{COST_WIDTH}}", ""
    return f"{'copied' if inherited else '':>{COST_WIDTH}}", "faint"


def _turn_text(turn: Turn) -> str:
    return f"{turn.number or ''}. {turn.request} {turn.closing_words}"


def _turn_rows(turn: Turn, digits: int, cwd: str, width: int) -> list[Row]:
    request: list[Run] = [(one_line(turn.request), "bold")] if turn.request else [("No text", "faint")]
    if turn.number is None:
        request = [("rewound ", "warn"), (one_line(turn.request), "muted")]
    figures = [(f"{words.compact(turn.context) if turn.context else '':>{CONTEXT_WIDTH - 2}}", "muted")]
    if width >= ROOM_FOR_TIMES:
        figures.insert(0, (words.clock(turn.first.time) + "  ", "faint"))
    figures.append(_cost(turn.cost, turn.first.inherited))
    number = _number(turn if turn.first.kind != "command" else None, digits)
    outcome = fit(dotted(_outcome(turn)), width * 2 // 3)
    room = width - cells(number) - cells(outcome) - 2
    return [
        spread(request, figures, width, number),
        spread(_ending(turn, cwd, room), outcome, width, _number(None, digits)),
    ]


def _outcome(turn: Turn) -> Iterator[Line]:
    yield diff.counts(turn.added, turn.removed)
    if turn.failures:
        yield [(f"{turn.failures:,} failed", "bad")]
    if turn.commits:
        yield [(words.counted(turn.commits, "commit"), "warn")]
    if turn.subagents:
        yield [(words.counted(turn.subagents, "subagent"), "type")]
    if turn.compactions:
        yield [("↓ compacted", "warn")]


def _ending(turn: Turn, cwd: str, width: int) -> Line:
    block = turn.ending
    if block is None:
        return [("No reply", "faint")]
    if block.kind == "reply":
        return [(_last_sentences(one_line(turn.closing_words, EXCERPT_LENGTH), width), "muted")]
    if block.kind == "tool":
        return [("Last call: ", "faint"), (_call_words(block, cwd), "muted")]
    return [(one_line(block.text.partition("\n")[0]), "bad" if block.failed else "warn")]


def _last_sentences(text: str, width: int) -> str:
    """As many of a text's last sentences as fit, and at least one."""
    sentences = _SENTENCE_END.split(text)
    kept = sentences.pop()
    while sentences and width_of(sentences[-1]) + 1 + width_of(kept) <= width:
        kept = f"{sentences.pop()} {kept}"
    return kept


def _call_words(block: Block, cwd: str) -> str:
    if not block.call or block.kind != "tool":
        return one_line(block.text.partition("\n")[0])
    return f"{tools.name_of(block.call)} {tools.target_of(block, block.call, cwd)}"


def _unplaced_rows(cost: Cost, digits: int, width: int) -> list[Row]:
    return [spread([("Requests outside these turns", "muted")], [_cost(cost)], width, _number(None, digits))]


def _subagent_rows(subagent: Subagent, digits: int, width: int) -> list[Row]:
    kind = subagent.call.call.note if subagent.call and subagent.call.call else ""
    task = dotted([[(one_line(subagent.task) or "Subagent", "")], [(one_line(kind), "muted")]])
    return [spread(task, [_cost(subagent.cost)], width, _number(subagent.turn, digits))]


def _result_rows(result: HeavyResult, digits: int, cwd: str, width: int) -> list[Row]:
    size = [(f"≈{words.compact(result.tokens)}", "")]
    return [spread([(_call_words(result.block, cwd), "")], size, width, _number(result.turn, digits))]
