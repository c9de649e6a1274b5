"""The tree, the list and the panes."""

import re
import shutil

import pytest

from sessionview import config
from sessionview.render.palette import LIGHT
from sessionview.ui import keys
from tests.terminal import ENTER, ESC, until
from tests.ui.support import CTRL_P, LEFT, RIGHT, long_session, session, showing, without

LIGHT_PAPER = "48;2;{};{};{}".format(*bytes.fromhex(LIGHT.background[1:])).encode()


@pytest.fixture
def scripts():
    slug = session("Slug fix", days_ago=1).prompt("Why mangled?").edit("slug.py", "a\nb\n", "a\nc\nd\n").reply("Fixed.")
    feed = session("Feed", days_ago=3, branch="rss").prompt("Add a feed").reply("Added. " * 500)
    cart = session("Cart", "shop", days_ago=2, automated=True).prompt("Count the items").reply("Counted.")
    return slug, feed, cart


def test_the_first_screen(view, scripts):
    screen = view(*scripts, sign="Fixed.")
    assert screen.pane("Projects").split("\n") == [
        " All sessions   3",
        "▾ ~/code        3",
        "    blog        2",
        "    shop        1",
    ]
    assert screen.sessions() == [
        ("  Slug fix                      1d", "  blog · main · 1 prompt     +2 −1"),
        ("  Cart                          2d", "  shop · automated · main"),
        ("  Feed                          3d", "  blog · rss · 1 prompt"),
    ]
    assert re.match(r"~/code/blog · main · opus-5-6 · \d+ s · [\d.]+k context · \$0\.\d\d\n", screen.pane("Slug fix"))


def test_it_starts_in_the_project_that_holds_the_current_directory(view, scripts, home):
    (inside := home / "code/shop/src").mkdir()
    assert view(*scripts, cwd=inside, sign="Counted.").titles() == ["Cart"]


def test_it_opens_on_an_id_a_directory_or_a_file(view, scripts, home, root):
    view(*scripts, arguments=[scripts[1].id[:6]], sign=showing("Added.", "esc back"))
    assert view(arguments=[home / "code/blog"], sign="Fixed.").titles() == ["Slug fix", "Feed"]
    loose = shutil.copy(scripts[2].save(root), home / "loose.jsonl")
    view(arguments=[loose], sign="Counted.").press("r", "A loose file is in no agent's history")


def test_moving_previews_and_the_tree_narrows_the_list(view, scripts):
    screen = view(*scripts, sign="Fixed.")
    screen.press("j", "Counted.")
    screen.press("G", "Added.")
    screen.press("1jj", showing("Sessions · blog", "Fixed."))
    assert screen.titles() == ["Slug fix", "Feed"]
    screen.press(LEFT + LEFT, "▸ ~/code")
    assert "shop" not in screen.pane("Projects") and len(screen.titles()) == 3
    screen.press(RIGHT, "▾ ~/code")


def test_at_80x24_the_list_sits_above_the_transcript(view, scripts):
    screen = view(*scripts, size=(80, 24), sign="Fixed.")
    assert "Projects" not in screen.text and screen.place_of("╭─ Sessions") < screen.place_of("╭─ Slug fix")
    screen.press(ENTER, without("Sessions"))
    screen.press(ESC, "Sessions")
    screen.press("h", showing("Projects", "Sessions"))
    assert "Fixed." not in screen.text


def test_zoom_gives_a_pane_the_screen(view, scripts):
    screen = view(*scripts, sign="Fixed.")
    screen.press("z", without("Fixed."))
    screen.press("\t", lambda text: "Fixed." in text and "Sessions" not in text)
    screen.press("z", "Projects")


def test_the_mouse_selects_folds_and_scrolls(view, scripts):
    screen = view(*scripts, long_session(days_ago=4), sign="Fixed.")
    screen.press(screen.clicking("Edit"), "▸ Edit")
    screen.press(screen.clicking("Long talk"), "Answer 40.")
    screen.press(f"{ESC}[<64;100;10M" * 5, without("Answer 40."))


def test_stars_and_choices_outlast_the_viewer_and_the_cache(view, scripts):
    first, second = view(*scripts, sign="Fixed."), view(sign="Fixed.")
    first.press("s", "★ Slug fix")
    second.press("Gs", showing("★ Slug fix", "★ Feed"))
    first.press(f"{CTRL_P}by size{ENTER}", showing("by size", "kB"))
    first.press(f"{CTRL_P}automated{ENTER}", "1 automated hidden")
    first.send(f"{CTRL_P}theme{ENTER}light{ENTER}")
    until(lambda: LIGHT_PAPER in first.raw)
    shutil.rmtree(config.cache_folder())
    again = view(sign=showing("★ Slug fix", "★ Feed", "1 automated hidden"))
    assert again.titles() == ["Feed", "Slug fix"]
    assert LIGHT_PAPER in again.raw


def test_sorting_by_cost(view, scripts):
    screen = view(*scripts, sign="Fixed.")
    screen.press(f"{CTRL_P}by cost{ENTER}", re.compile(r"Slug fix +\$"))
    costs = re.findall(r"\$(\S+)", screen.pane("Sessions"))
    assert len(set(costs)) == 3 and costs == sorted(costs, reverse=True)


def test_help_lists_every_action(view, scripts):
    screen = view(*scripts, size=(140, 50))
    screen.press("?", "─ Keys")
    assert [action for action in keys.BY_ACTION.values() if action.description not in screen.text] == []
    screen.press("q", without("─ Keys"))


def test_with_no_history_it_says_where_it_looked_and_offers_the_demo(view):
    screen = view(sign=showing("No history yet", "Looked in ~/.claude/projects"))
    screen.send("jkG[]txvfdoHyYesipnNrR \r\t123z")
    screen.press("D", "Back off webhook retries")
    screen.press("r", "there is nothing to resume")


def test_with_no_index_the_list_fills_by_itself(view, scripts):
    assert view(*scripts, warm=False, sign=showing("1/3", "Fixed.")).titles() == ["Slug fix", "Cart", "Feed"]


def test_a_damaged_cache_is_rebuilt(view, scripts):
    view(*scripts, sign="Fixed.").send("q")
    for path in config.cache_folder().iterdir():
        path.write_bytes(b"not a database" * 1000)
    assert len(view(warm=False, sign=showing("1/3", "Fixed.")).titles()) == 3


def test_markup_and_escapes_stay_text_on_every_surface(view):
    nasty = "[b]list[int][/tmp/x] \x1b]0;owned\x07\x1b[2J\x9b31m\u202e"
    script = session(nasty, "[red]x\x1b[2J", branch=nasty).prompt(nasty).think(nasty).bash(nasty, nasty)
    screen = view(script.edit(nasty, "a\n", nasty).reply(nasty), sign="[b]list[int][/tmp/x]")
    for opening, sign in (
        ("xti", "Details"),
        ("o", "Overview"),
        ("u", "Costliest"),
        ("d", "Changes ·"),
        ("/list", "1 of"),
    ):
        screen.press(opening, showing(sign, "[b]list[int]"))
        screen.press(ESC, without(sign))
    assert not re.search("\x1b]0;|\x1b\\[2J|\x9b|\u202e", screen.raw.decode())
