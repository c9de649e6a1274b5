"""A session's overview as items: where it stands, and then its turns, its heaviest results and its subagents."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from sessionview.model import Block, Session
from sessionview.overview.session import HeavyResult, Overview, Subagent
from sessionview.overview.turns import Cost, Turn
from sessionview.render import diff, tools, words
from sessionview.render.rows import Line, Row, Run, cells, dotted, fit, spread, width_of
from sessionview.render.standing import EXCERPT_LENGTH, summary
from sessionview.text import one_line
from sessionview.transcript import Thread

COST_WIDTH = 9
CONTEXT_WIDTH = 6
ROOM_FOR_TIMES = 90
ROOMY_PART = 5
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


class OverviewItem(NamedTuple):
    id: str
    rows: Callable[[int], list[Row]]
    text: str
    """What typing finds it by."""
    thread: Thread
    block: Block | None
    """Where it leads in that thread. None for the thread's end."""


class Section(NamedTuple):
    title: str
    columns: str
    items: list[OverviewItem]

    def heading(self, width: int) -> Row:
        return spread([(self.title, "bold")], [(self.columns, "faint")], width)


def whole_page(overview: Overview, width: int) -> list[Row]:
    rows = [Row(fit([(overview.session.title, "bold")], width)), Row(), *summary(overview, width, ROOMY_PART)]
    for section in sections(overview):
        rows += [Row(), section.heading(width)]
        rows += (row for item in section.items for row in item.rows(width))
    return rows


def sections(overview: Overview) -> list[Section]:
    """Those that have any items."""
    main = overview.transcript.thread
    digits = len(str(len(overview.turns)))
    cwd = overview.session.cwd
    turns = Section("Turns", f"context{'cost':>{COST_WIDTH}}", [])
    for turn in overview.turns:
        rows = partial(_turn_rows, turn, digits, overview.session)
        turns.items.append(OverviewItem(f"turn {turn.first.id}", rows, _turn_text(turn), main, turn.first))
    if overview.unplaced.dollars or overview.unplaced.partial:
        turns.items.append(OverviewItem("unplaced", partial(_unplaced_rows, overview.unplaced, digits), "", main, None))
    results = Section("Added most to the context", "tokens", [])
    for result in overview.heavy_results:
        rows = partial(_result_rows, result, digits, cwd)
        text = _call_words(result.block, cwd)
        results.items.append(OverviewItem(f"result {result.block.id}", rows, text, main, result.block))
    subagents = Section("Subagents", "cost", [])
    for subagent in overview.subagents:
        name = f"subagent {subagent.thread.inline or subagent.thread.path}"
        rows = partial(_subagent_rows, subagent, digits)
        subagents.items.append(OverviewItem(name, rows, subagent.task, subagent.thread, None))
    return [section for section in (turns, results, subagents) if section.items]


def _number(turn: Turn | None, digits: int) -> list[Run]:
    number = f"{turn.number}." if turn and turn.number else ""
    return [(number.rjust(digits + 1) + " ", "muted")]


def _cost(cost: Cost, inherited: bool = False) -> Run:
    if cost.dollars or cost.partial:
        return f"{words.money(cost.dollars, cost.partial):>{COST_WIDTH}}", ""
    return f"{'copied' if inherited else '':>{COST_WIDTH}}", "faint"


def _turn_text(turn: Turn) -> str:
    return f"{turn.number or ''}. {turn.request} {turn.closing_words}"


def _turn_rows(turn: Turn, digits: int, session: Session, width: int) -> list[Row]:
    request: list[Run] = [(one_line(turn.request), "bold")] if turn.request else [("No text", "faint")]
    if turn.number is None:
        request = [("rewound ", "warn"), (one_line(turn.request), "muted")]
    figures = [(f"{words.compact(turn.context) if turn.context else '':>{CONTEXT_WIDTH}}", "muted")]
    if width >= ROOM_FOR_TIMES:
        figures.insert(0, (words.clock(turn.first.time) + "  ", "faint"))
    figures.append(_cost(turn.cost, turn.first.inherited))
    number = _number(turn if turn.first.kind != "command" else None, digits)
    asked = spread(request, figures, width, number)
    if session.deleted:
        return [asked]
    outcome = fit(dotted(_results(turn)), width * 2 // 3)
    room = width - cells(number) - cells(outcome) - 2
    return [asked, spread(_ending(turn, session.cwd, room), outcome, width, _number(None, digits))]


def _results(turn: Turn) -> Iterator[Line]:
    yield diff.counts(turn.added, turn.removed)
    if turn.failures:
        yield [(f"{turn.failures:,} failed", "bad")]
    if turn.commits:
        yield [(words.counted(turn.commits, "commit"), "warn")]
    if turn.subagents:
        cost = f" {words.money(turn.delegated)}" if turn.delegated else ""
        yield [(words.counted(turn.subagents, "subagent") + cost, "type")]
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
