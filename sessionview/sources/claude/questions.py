"""`AskUserQuestion`: the options that the user chose, and the words that they typed."""

from __future__ import annotations

from typing import NamedTuple

from sessionview.model import Mark
from sessionview.sources.fields import Record, mapping, mappings, string, strings


class _Answer(NamedTuple):
    labels: list[str]
    typed: list[str]


def items(arguments: Record, details: Record) -> list[tuple[Mark, str]]:
    """Questions and their options. What was typed has a block of its own."""
    found: list[tuple[Mark, str]] = []
    for question in mappings(arguments.get("questions")):
        found.append(("heading", string(question.get("question"))))
        answer = _answer(question, details)
        for option in mappings(question.get("options")):
            label = string(option.get("label"))
            text = " — ".join(filter(None, (label, string(option.get("description")))))
            found.append(("chosen" if label in answer.labels else "open", text))
        if answer.typed:
            found.append(("chosen", "typed below"))
    return found


def typed_answers(arguments: Record, details: Record) -> list[str]:
    answers = (_answer(question, details) for question in mappings(arguments.get("questions")))
    return ["\n\n".join(answer.typed) for answer in answers if answer.typed]


def _answer(question: Record, details: Record) -> _Answer:
    """A note often repeats what was typed."""
    asked = string(question.get("question"))
    offered = [string(option.get("label")) for option in mappings(question.get("options"))]
    given = mapping(details.get("answers")).get(asked)
    parts = strings(given)
    if type(given) is str:
        parts = _split(given, offered) if question.get("multiSelect") else [given]
    note = string(mapping(mapping(details.get("annotations")).get(asked)).get("notes"))
    typed = dict.fromkeys(text.strip() for text in (*parts, note) if text not in offered)
    return _Answer([part for part in parts if part and part in offered], list(filter(None, typed)))


def _split(answer: str, offered: list[str]) -> list[str]:
    """The client joins the chosen labels, and then what was typed, with commas."""
    labels: list[str] = []
    rest = answer + ", "
    while starting := [label for label in offered if label not in labels and rest.startswith(label + ", ")]:
        labels.append(max(starting, key=len))
        rest = rest.removeprefix(labels[-1] + ", ")
    return [*labels, rest.removesuffix(", ")]
