"""The usage dashboard."""

import pytest

from tests.terminal import ENTER, ESC
from tests.ui.support import LEFT, RIGHT, session, showing, without

SMALL = (80, 24)


def spending(title, project, dollars, days_ago=1):
    script = session(title, project, days_ago).prompt("Go on then").bash("pytest", "ok")
    return script.reply("Done.", output_tokens=dollars * 50_000)


@pytest.mark.parametrize("size", [SMALL, (200, 50)])
def test_it_changes_period_and_scope_and_leads_to_sessions(view, size):
    recent = spending("Recent", "blog", 1)
    screen = view(recent, spending("Ancient", "shop", 5, days_ago=60), size=size, cwd=recent.cwd)
    screen.press("u", showing("Usage · blog", "estimate at API prices", "Projects", "Models", "Costliest", "$1.0"))
    screen.press("a", "Usage · all projects")
    assert "Ancient" not in screen.text
    screen.press(RIGHT, showing("Ancient", "shop"))
    screen.press(ENTER, showing("Sessions · shop", "1/1", "Ancient"))
    screen.press(ESC, showing("Usage · all projects", "Ancient"))
    screen.press(LEFT, without("Ancient"))
    screen.press(screen.clicking("all time"), "Ancient")
    screen.press("G", showing("Bash", "Prompts by hour"))
    screen.press("u", without("Usage"))


def test_one_chart_switches_between_cost_and_tokens(view):
    screen = view(spending("Recent", "blog", 1), size=SMALL)
    screen.press("ut", showing("Tokens by day", "█"))
    assert "Cost by day" not in screen.text
    screen.press("t", "Cost by day")


def test_a_table_opens_past_its_top_eight(view):
    scripts = [spending(f"Task {number}", f"app-{number:02}", number) for number in range(1, 13)]
    screen = view(*scripts, size=SMALL)
    screen.press("u", showing("app-12", "… 4 more", "Costliest sessions"))
    assert "app-04" not in screen.text
    screen.press("j" * 8 + ENTER, showing("app-12", "app-01"))
    screen.press(ENTER, showing("Sessions · app-04", "Task 4"))
    screen.press(ESC, "app-01")
    screen.press(ESC, "… 4 more")
    screen.press(screen.clicking("… 4 more"), "app-01")


def test_an_old_history_opens_on_all_time(view):
    screen = view(spending("Ancient", "shop", 5, days_ago=200))
    screen.press("u", showing("Costliest sessions", "$5.0"))
    screen.press(RIGHT, "No usage in this period")
