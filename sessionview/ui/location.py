"""Where the user is: one value, a stack of the earlier ones, and the few ways in which it changes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from sessionview.ui.pages.page import Page
    from sessionview.ui.panes.search import SearchPane

PaneName = Literal["projects", "list", "reader"]
ALL_PROJECTS = ""


class Shortlist(NamedTuple):
    """Chosen sessions that the list shows in place of a project's."""

    label: str
    keys: frozenset[str]
    shows_everything: bool = False
    """Also the sessions that lists leave out."""


@dataclass(frozen=True)
class Location:
    """Pages and searches are widgets, so an earlier location comes back with its scrolling and folds."""

    focus: PaneName = "list"
    zoomed: bool = False
    project: str = ALL_PROJECTS
    shortlist: Shortlist | None = None
    search: SearchPane | None = None
    """It takes the place of the tree and the list."""
    pages: tuple[Page, ...] = ()
    """From a session's transcript inwards. The last one is on screen."""

    @property
    def page(self) -> Page | None:
        return self.pages[-1] if self.pages else None


class Step(NamedTuple):
    origin: Location
    pane: PaneName
    """Where it led. Esc takes it back from there."""
    on_return: Callable[[], object] | None


class Navigator:
    def __init__(self, moved: Callable[[Location, Location], None]) -> None:
        """`moved` is given the old location and the new one."""
        self.here = Location()
        self._steps: list[Step] = []
        self._moved = moved

    @property
    def trail(self) -> list[Location]:
        """The earlier locations that Esc leads back to."""
        return [step.origin for step in self._steps]

    def focus(self, pane: PaneName) -> None:
        self._move(replace(self.here, focus=pane))

    def toggle_zoom(self) -> None:
        self._move(replace(self.here, zoomed=not self.here.zoomed))

    def choose_project(self, project: str) -> None:
        self._steps.clear()
        self._move(replace(self.here, project=project, shortlist=None))

    def preview(self, *pages: Page) -> None:
        """Show what is selected in a list. What was opened from the last selection is forgotten."""
        while self._steps and self._steps[-1].pane == "reader":
            self._steps.pop()
        self._move(replace(self.here, pages=pages))

    def open(self, page: Page) -> None:
        """Go into a page from the one on screen."""
        self._step(replace(self.here, focus="reader", pages=(*self.here.pages, page)))

    def jump(self, *pages: Page, on_return: Callable[[], object] | None = None) -> None:
        """Go to a place in any session."""
        self._step(replace(self.here, focus="reader", pages=pages), on_return)

    def search(self, search: SearchPane, on_return: Callable[[], object] | None = None) -> None:
        self._step(replace(self.here, focus="list", search=search), on_return)

    def shortlist(self, shortlist: Shortlist, on_return: Callable[[], object] | None = None) -> None:
        self._step(replace(self.here, focus="list", search=None, shortlist=shortlist), on_return)

    def close_page(self) -> None:
        """Go to the page under the one on screen."""
        under = self.here.pages[:-1]
        if self._steps and self._steps[-1].pane == "reader" and self._steps[-1].origin.pages == under:
            self._step_back()
        else:
            self._move(replace(self.here, pages=under))

    def start_over(self, location: Location) -> None:
        """Go somewhere and forget the way back."""
        self._steps.clear()
        self._move(location)

    def back(self) -> None:
        here = self.here
        came_by_step = bool(self._steps) and self._steps[-1].pane == here.focus
        if not came_by_step and (here.focus != "list" or here.zoomed):
            self._move(replace(here, focus="list", zoomed=False))
        elif self._steps:
            self._step_back()

    def _step(self, location: Location, on_return: Callable[[], object] | None = None) -> None:
        self._steps.append(Step(self.here, location.focus, on_return))
        self._move(location)

    def _step_back(self) -> None:
        step = self._steps.pop()
        self._move(step.origin)
        if step.on_return:
            step.on_return()

    def _move(self, location: Location) -> None:
        before = self.here
        self.here = location
        self._moved(before, location)
