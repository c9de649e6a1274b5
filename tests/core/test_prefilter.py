"""The prefilter may let too much through, but must never drop a record that holds the words."""

import json
import random

import pytest

from sessionview.index.prefilter import Prefilter
from sessionview.query import Query, fold
from sessionview.text import strip_ansi

LETTERS = [*'sskfiltuUSKa0 /\\"\n', *"ßẞſ\u212aﬁﬂﬃﬆİŉẗéÉ连ÿe\u0301한\u1112\u1161🍵m", "\\u001b", "u001b", "[0m"]
CODES = ["\x1b[0m", "\x1b[1;32m", "\x1b[K", "\x1b]0;x\x07", "\x1b(B"]


@pytest.mark.parametrize("seed", range(4))
def test_no_spelling_of_a_word_is_dropped(seed):
    rng = random.Random(seed)
    for _ in range(2500):
        text = "".join(rng.choice(CODES if rng.random() < 0.2 else LETTERS) for _ in range(rng.randint(1, 12)))
        folded = fold(strip_ansi(text))
        starts = [rng.randrange(len(folded) + 1) for _ in range(rng.randint(1, 2))]
        query = Query(tuple(filter(None, (folded[start : start + rng.randint(1, 7)] for start in starts))))
        line = json.dumps({"output": text}, ensure_ascii=rng.random() < 0.3).encode() + b"\n"
        prefilter = Prefilter(query.words)
        assert prefilter.in_json(b"{}\n" + line) == prefilter.needles, (query.words, line)
        assert prefilter.in_text(strip_ansi(text).encode()) == prefilter.needles


def test_a_colour_amid_a_word_hides_nothing_in_json_that_is_held_in_a_string():
    line = json.dumps({"output": json.dumps({"text": "12 pas\x1b[0m\x1b[1msed"})}).encode()
    assert Prefilter(["passed"]).in_json(line) == {b"passed"}


def test_an_unusual_letter_or_a_colour_alone_keeps_no_record_in():
    line = json.dumps({"output": "Straße \x1b[1mflasks\x1b[0m ﬁne"}, ensure_ascii=False).encode()
    assert not Prefilter(["sshfs", "größe", "连接"]).in_json(line)


@pytest.mark.parametrize("depth", [1, 2])
def test_escapes_and_colours_keep_a_record_in_only_if_they_hide_the_word(depth):
    line = 'Grö\x1b]0;a "title"\x07ße \\d+ 🍵 te\x1b[0mst'
    for _ in range(depth):
        line = json.dumps({"output": line})
    found = Prefilter(["grösse", "🍵", "test", "tests", "schön"]).in_json(line.encode())
    assert found == {"grösse".encode(), "🍵".encode(), b"test"}


def test_a_terminal_code_that_is_cut_off_takes_nothing_from_the_next_string():
    line = json.dumps({"command": "\x1b]0;cut", "output": "pas\x1b[0msed\x07"}).encode()
    assert Prefilter(["passed"]).in_json(line) == {b"passed"}
