"""Literal phrases, weekdays, spellings, and the filters that bring back what lists leave out."""

import unicodedata
from datetime import date, timedelta

import pytest

from sessionview.demo.script import Script
from sessionview.query import Query, day_start
from tests.core.support import only_session


@pytest.mark.parametrize("text", ["model: opus", "model:opus", 'say "hi" twice', "is:big", "is:failed tests", "file:"])
def test_a_literal_query_is_one_phrase(text):
    query = Query.literal(text)
    assert (query.words, query.filters) == ((text,), {})


def test_a_literal_query_of_only_filters_on_calls_stays_filters():
    assert Query.literal("is:failed tool:Bash") == Query.parse("is:failed tool:Bash")
    assert not Query.literal(" ")


def test_a_file_url_is_a_word():
    assert Query.parse("file:///tmp/a").words == ("file:///tmp/a",)


@pytest.mark.parametrize("ago", range(7))
def test_a_weekday_is_the_latest_such_day(ago):
    day = date.today() - timedelta(ago)
    query = Query.parse(f"since:{day:%A} until:{day:%a}")
    assert (query.since, query.until) == (day_start(day), day_start(day, 1))


def test_a_range_of_weekdays_runs_forward():
    yesterday = date.today() - timedelta(1)
    query = Query.parse(f"since:{date.today():%A} until:{yesterday:%A}")
    assert (query.since, query.until) == (day_start(yesterday, -6), day_start(yesterday, 1))


@pytest.mark.parametrize("word", ["Café", "한글", "Việt"])
@pytest.mark.parametrize(("typed", "written"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_composed_and_decomposed_spellings_match_and_are_marked_whole(word, typed, written):
    text = unicodedata.normalize(written, "Maß für é " * 900 + f"the {word} here")
    query = Query.parse(unicodedata.normalize(typed, word))
    assert [text[start:stop] for start, stop in query.spans(text)] == [unicodedata.normalize(written, word)]
    assert query.matches(query.snippet(text))


def test_hidden_and_deleted_sessions_come_back_when_asked_for(root):
    Script(id="abc12345-0000-4000-a000-000000000000").prompt("go").save(root)
    plain = only_session()
    sessions = {"plain": plain, "hidden": plain._replace(hidden=True), "deleted": plain._replace(deleted=True)}

    def passing(text, test):
        query = Query.parse(text)
        return [name for name, session in sessions.items() if query.select([session], (), ()) and test(query, session)]

    assert passing("", Query.lists) == ["plain"]
    assert passing("go", Query.searches) == ["plain", "deleted"]
    assert passing("is:hidden", Query.lists) == ["hidden"]
    assert passing("is:deleted", Query.lists) == ["deleted"]
    assert passing("session:ABC1", Query.lists) == ["plain", "hidden", "deleted"]
    assert passing("session:bc1", Query.lists) == []
    assert Query.parse("is:blocked").select([plain], (), {plain.key}) == []
    assert Query.parse("is:blocked").select([plain], (), {plain.key}, {plain.key}) == [plain]
