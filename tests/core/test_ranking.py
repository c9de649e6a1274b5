"""Which session a half-remembered query puts first, and at which passage."""

import unicodedata

import pytest

from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.query import Query
from sessionview.ranking import Ranker
from tests.conftest import indexed
from tests.core.support import DAY, hits


def save(root, **prompts):
    """A session for each name, titled so, and each a day newer than the last."""
    for day, (name, prompt) in enumerate(prompts.items()):
        Script(start=START + day * DAY).prompt("Hello there").prompt(prompt).reply("Done.").title(name).save(root)


def ranked(text, history=None):
    history = history or indexed()
    return {history.sessions[found.hit.session].title: found for found in Ranker(history).rank(Query.parse(text))}


def marked(found):
    snippet = found.hit.snippet
    return [snippet[start:stop] for start, stop in found.query.spans(snippet)]


@pytest.mark.parametrize(
    ("query", "prompt", "marks"),
    [
        ("when we migrated the directories", "Plan the migration of each directory", ["migration", "directory"]),
        ("save ", "Saving is slow", ["Saving"]),
        ("copies ", "Avoid the deepCopy and the copy", ["Copy", "copy"]),
        ("try ", "The trigger was tried", ["tried"]),
        ("What did I buy?", "I bought a bike", ["bought"]),
        ("breaking ", "The broker broke", ["broke"]),
        ("hikin", "We went hiking", ["hiking"]),
        ("idempotancy", "Add idempotency keys", ["idempotency"]),
        ("wehbook retries", "Retry the webhook", ["Retry", "webhook"]),
        ("asigned", "Signed, signed and assigned", ["assigned"]),
        ("opensource", "Say that it is open source", ["open source"]),
        ("webh", "Retry the webhook", ["webhook"]),
        ("slow db", "The DB is slow", ["DB", "slow"]),
        ("fix the up", "Fix an upload", ["Fix", "upload"]),
        ("user name", "Inline getUserName here", ["UserName"]),
        ("getUserName", "Inline get_user_name here", ["get", "user", "name"]),
        ("GitHub", "push to github", ["github"]),
        ("empoten", "Add idempotency keys", ["empoten"]),
        ("?.", "Use a?.b here", ["?."]),
        ("连接", "数据库连接池满了", ["连接"]),
        ("数据库的连接池问题", "数据库连接池满了", ["数据库", "连接池"]),
        ("ÜBERLAUF strasse", "Überlauf in der Straße", ["Überlauf", "Straße"]),
        ("café", unicodedata.normalize("NFD", "The Café menu"), [unicodedata.normalize("NFD", "Café")]),
    ],
)
def test_words_match_in_other_forms_and_are_marked(root, query, prompt, marks):
    save(root, right=prompt, other="Something else entirely")
    found = ranked(query)
    assert list(found) == ["right"]
    assert (found["right"].lacks, "".join(marked(found["right"]))) == ([], "".join(marks))


def test_a_word_beats_the_middle_of_another_which_is_still_found(root):
    save(root, right="Set up GitHub Actions", middle="Push these abstractions to github")
    assert list(ranked("github actions")) == ["right", "middle"]


def test_two_words_as_they_were_typed_beat_the_same_words_apart(root):
    Script().prompt("github.com/x/actions failed").reply("The actions on github. " * 5).title("apart").save(root)
    save(root, right="Look at the GitHub Actions here", longer="The github actionsheet")
    assert next(iter(ranked("github actions"))) == "right"


def test_words_may_be_in_different_blocks_and_a_session_that_lacks_one_says_so_and_ranks_lower(root):
    Script().prompt("The checkout hangs").reply("A mutex is held twice").title("whole").save(root)
    save(root, partial="The checkout is ugly", other="Nothing")
    found = ranked("checkout mutex zeppelin")
    assert [(name, result.lacks) for name, result in found.items()] == [
        ("whole", ["zeppelin"]),
        ("partial", ["mutex", "zeppelin"]),
    ]


def test_having_every_word_beats_repeating_one(root):
    Script().prompt("The checkout hangs").reply("A mutex is held twice").title("whole").save(root)
    Script().prompt("Rework the mutex").reply("That mutex is a mutex").title("Mutex").save(root)
    assert list(ranked("checkout mutex")) == ["whole", "Mutex"]


def test_a_title_outweighs_a_prompt_and_a_prompt_a_reply(root):
    Script().prompt("Go on").prompt("Look at this").reply("Look at this").title("Sharding").save(root)
    Script().prompt("Go on").prompt("Look at sharding").reply("Look at this").title("prompt").save(root)
    Script().prompt("Go on").prompt("Look at this").reply("Look at sharding").title("reply").save(root)
    found = ranked("sharding")
    assert [(name, result.hit.kind) for name, result in found.items()] == [
        ("Sharding", "title"),
        ("prompt", "prompt"),
        ("reply", "reply"),
    ]


def test_verbatim_text_puts_its_session_first_and_lands_on_its_prompt(root):
    script = Script().prompt("cache cache stale stale").prompt("Hm. Why is the `cache`\nstill stale after that?")
    script.reply("The cache is still stale").title("right").save(root)
    Script().prompt("Stale cache, still").reply("A stale cache. " * 9).title("Stale cache still there").save(root)
    name, found = next(iter(ranked("why is the cache still stale").items()))
    assert (name, found.hit.entry.turn) == ("right", 2)


@pytest.mark.parametrize("query", ["redis timeout", "redis connection timeout", "timeout redis"])
@pytest.mark.parametrize("lines", [30, 2000])
def test_a_pasted_log_does_not_beat_a_short_apt_prompt(root, query, lines):
    log = "".join(f"12:00:{number} WARN redis connection timeout, attempt {number}\n" for number in range(lines))
    save(root, apt="Why does the connection to Redis hit a timeout?", log=f"Tidy this:\n{log}")
    assert list(ranked(query)) == ["apt", "log"]


def test_recency_only_breaks_near_ties(root):
    save(root, apt="Rotate the signing keys", old="Rotate the logs", new="Rotate the logs")
    assert list(ranked("rotate signing")) == ["apt", "new", "old"]


def test_a_fork_is_found_for_what_it_added_and_its_parent_for_the_rest(root):
    parent = Script().prompt("Design the billing export").reply("Use CSV for billing")
    fork = parent.fork().wait(DAY).prompt("Now try parquet for billing").title("fork")
    parent.title("parent").save(root)
    fork.save(root)
    assert list(ranked("design export")) == ["parent"]
    assert list(ranked("billing export")) == ["parent", "fork"]
    assert list(ranked("billing parquet")) == ["fork", "parent"]
    assert list(ranked(f"design export session:{fork.id}")) == ["fork"]


def test_quotes_and_filters_stay_strict(root):
    save(root, first="Retry the failed webhook", second="The webhook failed, so retry")
    Script("/srv/shop").prompt("webhook").wait(9 * DAY).prompt("later words").title("shop").save(root)
    assert list(ranked('retries "failed webhook"')) == ["first"]
    assert list(ranked('"failed webhooks"')) == []
    assert list(ranked("webhooks project:shop")) == ["shop"]
    assert list(ranked("webhooks since:2026-03-03")) == ["second"]
    assert list(ranked("until:2026-03-03")) == ["shop", "second", "first"]


@pytest.mark.parametrize("query", ["xqzvbn", "the xqzvbn", "ERR_WEBHOOK_XQZ", "@@@", "\ud800"])
def test_nonsense_matches_nothing(root, query):
    save(root, one="Retry the webhook")
    assert ranked(query) == {}


def test_every_session_with_a_literal_hit_in_its_prompts_is_ranked(root):
    prompts = ["foo_bar(x) in src/api.ts", "a -> b", "Straße", "it is what it is", "v1.2.3 ??", "한글 입력"]
    save(root, **{f"s{number}": prompt for number, prompt in enumerate(prompts)})
    history = indexed()
    for prompt in prompts:
        for start in range(len(prompt) - 1):
            text = prompt[start : start + 4]
            literal = {history.sessions[hit.session].title for hit in hits(text, "prompts", history)}
            assert literal and literal <= ranked(text, history).keys(), text


def test_a_ranker_follows_changes_names_and_hiding(root):
    script = Script().prompt("First thing")
    script.save(root)
    history = indexed()
    ranker = Ranker(history)
    assert not ranker.rank(Query.parse("walrus"))
    script.prompt("A walrus").save(root)
    history.with_fresh_index(lambda: None)
    assert len(ranker.rank(Query.parse("walrus"))) == 1
    (session,) = history.sessions.values()
    history.rename(session, "Narwhal")
    assert len(ranker.rank(Query.parse("narwhals"))) == 1
    history.hide(session)
    assert (len(ranker.rank(Query.parse("walrus"))), len(ranker.rank(Query.parse("walrus is:hidden")))) == (0, 1)


def test_verbatim_text_may_have_quotes_in_it(root):
    save(root, right='Rename "save draft" to keep', rename_keep='Keep the rename, keep it: "save draft"')
    assert list(ranked('rename "save draft" to keep')) == ["right", "rename_keep"]
