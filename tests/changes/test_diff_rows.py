from sessionview.model import Diff, Hunk
from sessionview.render import diff, plaintext
from sessionview.render.rows import cells, plain

HUNK = Hunk(7, 7, [" same", "-gone for good", "-total = price * 2", "+total = price * count", "+连接 " * 30, " end"])


def screen(change, width, **options):
    return [row.runs(width) for piece in diff.pieces(change, **options) for row in piece.rows(width)]


def test_side_by_side_puts_a_line_opposite_the_one_that_it_became():
    rows = screen(Diff("a.py", [HUNK]), 101, side_by_side=True)
    assert {cells(row) for row in rows} == {101}
    halves = [tuple(half.strip() for half in plain(row).split("│")) for row in rows]
    assert halves[:3] == [
        ("7   same", "7   same"),
        ("8 - gone for good", ""),
        ("9 - total = price * 2", "8 + total = price * count"),
    ]
    assert halves[-1] == ("10   end", "10   end")


def test_without_room_it_is_unified():
    change = Diff("a.py", [HUNK])
    assert screen(change, 80, side_by_side=True) == screen(change, 80)


def test_the_first_character_of_a_long_malformed_line_is_not_shown():
    rows = screen(Diff("a.py", [Hunk(1, 1, [" short", "\x1b" + "c" * 2 * plaintext.CHUNK, "\x9bshort"])]), 80)
    assert all(plain(row).isprintable() for row in rows)


def test_a_long_hunk_keeps_its_numbers():
    rows = screen(Diff("a", [Hunk(1, 1, [sign + "x" for sign in " -+" * 200])]), 80)
    assert plain(rows[-1]).split() == ["400", "+", "x"]
