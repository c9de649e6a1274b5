"""The overview, the details and the usage dashboard. Each is imported when it is first opened."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from sessionview.model import Problem
from sessionview.ui.location import ALL_PROJECTS, Shortlist
from sessionview.ui.pages.transcript import TranscriptPage

if TYPE_CHECKING:
    from sessionview.render.usage import Link
    from sessionview.ui.screens.dashboard import DashboardChoices
    from sessionview.ui.screens.main import MainScreen


def overview(screen: MainScreen) -> None:
    from sessionview.ui.pages.overview import OverviewPage

    transcript = _main_transcript(screen)
    if transcript is None:
        raise Problem("open a session first")
    screen.toggle_page(OverviewPage, lambda: OverviewPage(transcript))


def details(screen: MainScreen) -> None:
    from sessionview.ui.screens.details import Details

    target = screen.page.target
    page = _main_transcript(screen)
    is_read = page is not None and page.session.key == target.session.key and page.transcript.facts is not None
    screen.app.push_screen(Details(screen.viewer.history, target, page.transcript if page and is_read else None))


def _main_transcript(screen: MainScreen) -> TranscriptPage | None:
    """The page of the session on screen, which lies under any other."""
    session = screen.session
    first = screen.navigator.here.pages[0]
    return first if isinstance(first, TranscriptPage) and first.session.key == session.key else None


def usage(screen: MainScreen) -> None:
    """Under All projects, the project to switch to is that of the session on screen."""
    from sessionview.ui.screens.dashboard import DashboardChoices

    here = screen.navigator.here
    if here.project == ALL_PROJECTS:
        project = here.page.session.project if here.page else ALL_PROJECTS
        _open_dashboard(screen, DashboardChoices(project, shows_all_projects=True))
    else:
        _open_dashboard(screen, DashboardChoices(here.project, shows_all_projects=False))


def _open_dashboard(screen: MainScreen, choices: DashboardChoices) -> None:
    from sessionview.ui.screens.dashboard import Dashboard

    def show_sessions(link: Link | None) -> None:
        if link:
            shortlist = Shortlist(link.label.removeprefix("* "), frozenset(link.sessions), shows_everything=True)
            screen.browser.show_shortlist(shortlist, on_return=partial(_open_dashboard, screen, choices))

    screen.app.push_screen(Dashboard(choices), show_sessions)
