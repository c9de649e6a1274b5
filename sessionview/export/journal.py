"""What was done on each day, as Markdown to paste into a note."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from sessionview.export.escaping import code_span, literal
from sessionview.export.masking import Masker
from sessionview.index.deeds import PROMPT_LENGTH
from sessionview.index.projects import short_names
from sessionview.model.diffs import project_path
from sessionview.overview.days import SessionDay
from sessionview.overview.excerpts import gist
from sessionview.text import one_line

SHORT_PROMPT = 120
FILES_NAMED = 20
ID_LENGTH = 8


class Journal:
    def __init__(self, days: Sequence[SessionDay], masker: Masker) -> None:
        self.days = days
        self._projects = short_names(each.session.project for each in days)
        self._masked = _masked_together(list(dict.fromkeys(_texts(days))), masker)

    def markdown(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for day, on_that_day in groupby(self.days, lambda each: each.day):
            yield f"## {day:%A} {day.day} {day:%B %Y}\n"
            by_project: dict[str, list[SessionDay]] = {}
            for each in on_that_day:
                by_project.setdefault(each.session.project, []).append(each)
            for project, sessions in by_project.items():
                yield f"### {literal(one_line(self._projects[project]))}\n"
                for each in sessions:
                    yield from self._session(each)
                yield ""

    def _session(self, done: SessionDay) -> Iterator[str]:
        session = done.session
        labels = [code_span(session.id[:ID_LENGTH])]
        if session.branch:
            labels.append("on " + code_span(self._masked[session.branch]))
        title = _shortened(self._masked[session.title])
        yield f"- **{literal(title)}** ({' '.join(labels)})"
        prompts = [_shortened(gist(self._masked[_whole_words(prompt.text)])) for prompt in done.prompts]
        if prompts[:1] == [title]:
            del prompts[0]
        for prompt in prompts:
            yield f"  - {literal(prompt) or '(an image)'}"
        for commit in done.commits:
            name = f" {code_span(commit.hash)}" if commit.hash else ""
            yield f"  - Commit{name}: {literal(one_line(self._masked[commit.subject]))}".removesuffix(": ")
        for address in done.pull_requests:
            yield f"  - Pull request: {literal(one_line(self._masked[address]))}"
        paths = [project_path(path, session.worktree, session.cwd) for path in done.files]
        inside = [path for path in dict.fromkeys(paths) if path]
        names = [code_span(path) for path in inside[:FILES_NAMED]]
        if len(inside) > FILES_NAMED:
            names.append(f"and {len(inside) - FILES_NAMED:,} more")
        if names:
            yield f"  - Files: {', '.join(names)}"


def _texts(days: Sequence[SessionDay]) -> Iterator[str]:
    for each in days:
        yield from (each.session.title, each.session.branch, *each.pull_requests)
        yield from (_whole_words(prompt.text) for prompt in each.prompts)
        yield from (commit.subject for commit in each.commits)


def _masked_together(texts: list[str], masker: Masker) -> dict[str, str]:
    """A secret that one of them gives away is masked in all. The few with escapes go apart, as they are read twice."""
    escaped = [text for text in texts if "\\" in text]
    others = [text for text in texts if "\\" not in text]
    masker.text("\n\n".join(escaped))
    return _masked_as_page(others, masker) | _masked_as_page(escaped, masker)


def _masked_as_page(texts: list[str], masker: Masker) -> dict[str, str]:
    lines = iter(masker.text("\n\n".join(texts)).split("\n"))
    masked = {}
    for text in texts:
        masked[text] = "\n".join([next(lines) for _ in range(text.count("\n") + 1)])
        next(lines, None)
    return masked


def _whole_words(text: str) -> str:
    """The index keeps only a prompt's start, whose last word may be half a secret that no pattern would know."""
    if len(text) < PROMPT_LENGTH or " " not in text:
        return text
    return text.rpartition(" ")[0] + " …"


def _shortened(text: str) -> str:
    text = one_line(text, SHORT_PROMPT + 1)
    if len(text) <= SHORT_PROMPT:
        return text
    start = text[:SHORT_PROMPT]
    last_space = start.rfind(" ", SHORT_PROMPT // 2)
    return (start[:last_space] if last_space > 0 else start) + "…"
