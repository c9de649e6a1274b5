"""What a search finds, in which scope and in what order."""

import base64
import json
import random

import pytest

from sessionview.demo.log import START
from sessionview.demo.script import Script, image_block
from sessionview.index import segments
from sessionview.query import SCOPES, Query, fold
from sessionview.ranking.widening import respelled
from sessionview.text import searchable, strip_ansi
from sessionview.transcript import Thread, Transcript
from tests.conftest import indexed
from tests.core.support import DAY, blocks_in, hits

PICTURE = b"an image's own bytes" * 20


@pytest.fixture
def planted(root):
    script = Script().attach("prompt_snapshot", systemPrompt="You are a scrupulous assistant")
    script.raw({"type": "api-request-blob", "message": {"role": "user", "content": "logged request"}})
    script.command("/model opusplan", "Set").command("!terraform apply", "Applied")
    script.prompt("Add idempotency keys to the webhook", PICTURE).prompt("Why does foo_bar(x) fail in src/api.ts?")
    script.prompt("数据库连接池 ÜBERLÄUFT in der Straße").think("Perhaps a thundering herd").reply(
        "Use a jittered retry"
    )
    script.bash("kubectl rollout undo", "".join(f"line {n}\n" for n in range(1, 401)) + "segfault in libfoo")
    script.edit("a.py", "retries = legacy_count\n", "retries = MAX_ATTEMPTS\n")
    script.tool("Read", {"file_path": "/a.png"}, [image_block(PICTURE)], {"file": {"base64": "c2Vjb25kY29weQ"}})
    script.persisted("make", "noise\n" * 9000 + "undefined symbol")
    script.report(script.agent("Look", "Look around").bash("ls", "quokka.txt").think("A wombat, maybe"), "Done")
    script.title("Payment hardening").save(root)
    return indexed()


@pytest.mark.parametrize(
    ("query", "scope", "kind"),
    [
        ("webhook", "prompts", "prompt"),
        ("empoten", "prompts", "prompt"),
        ("foo_bar(", "prompts", "prompt"),
        ("src/api.ts", "prompts", "prompt"),
        ("连接", "prompts", "prompt"),
        ("überläuft STRASSE", "prompts", "prompt"),
        ("webhook keys add", "prompts", "prompt"),
        ('"keys to the"', "prompts", "prompt"),
        ("hardening", "prompts", "title"),
        ("jittered", "conversation", "reply"),
        ("thundering", "conversation", "thinking"),
        ('"rollout undo"', "all", "tool"),
        ("max_attempts", "all", "tool"),
        ("legacy_count", "all", "tool"),
        ("segfault", "all", "tool"),
        ("kubectl segfault", "all", "tool"),
        ('"undefined symbol"', "all", "tool"),
        ("quokka", "all", "tool"),
        ("wombat", "all", "thinking"),
        ('"/model opusplan"', "prompts", "command"),
        ("!terraform", "all", "command"),
    ],
)
def test_planted_text_is_found_once_from_its_scope_on(planted, query, scope, kind):
    for tried in SCOPES:
        found = hits(query, tried, planted)
        assert [hit.kind for hit in found] == [kind] * (SCOPES.index(tried) >= SCOPES.index(scope))
    assert Query.parse(query).spans(found[0].snippet)


@pytest.mark.parametrize(
    "query",
    [
        '"the to keys"',
        "webhook jittered",
        "foo.bar",
        "scrupulous",
        '"logged request"',
        base64.b64encode(PICTURE).decode()[:16],
        "c2Vjb25kY29weQ",
        "tool_use_id",
        "old_string",
    ],
)
def test_what_no_block_says_is_not_found(planted, query):
    assert hits(query, "all", planted) == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("idempotancy", ["idempotency"]),
        ("wehbook keys", ["webhook"]),
        ("webhook", []),
        ("jitterred", ["jittered"]),
        ("zzzzzz", []),
        ('"wehbook"', []),
    ],
)
def test_a_typo_is_respelled_from_the_users_own_sessions(planted, typed, offered):
    assert list(respelled(planted, Query.parse(typed)).values()) == offered


ATOMS = [
    *("al", "Be", "ta", "ss", "k", "fi", "i", "u00", "n", "42", " ", " ", "\n", "\t", "\r\n", '"', "\\", "/", "\\n"),
    *("É", "é", "ß", "ẞ", "İ", "ı", "Σ", "ς", "\u212a", "ﬁ", "Ж", "ж", "连", "🍵", "\u2028", "\0", "\x7f", "<", "&"),
    *("e\u0301", "\u0301", "한", "\u1112\u1161\u11ab"),
    *("\x1b[31m", "\x1b[0m", "\x1b[2K", "\x1b]8;;x\x07", "\\u001b[0m", "\\u00e9"),
]


def generated(rng, root):
    def phrase():
        return "x" + "".join(rng.choices(ATOMS, k=rng.randint(1, 8)))

    def tamed():
        return "".join(rng.choices(ATOMS[:12], k=8))

    script = Script(id=f"{rng.getrandbits(32):08x}-0000-4000-a000-000000000000", start=START + rng.randrange(900))
    steps = [
        lambda: script.prompt(phrase()),
        lambda: script.think(phrase()).reply(phrase()),
        lambda: script.bash(phrase(), phrase(), failed=rng.random() < 0.3),
        lambda: script.bash(tamed(), tamed()),
        lambda: script.tool("mcp__a__b", {"deep": [{"text": phrase()}, rng.randrange(500) / 4]}, [{"text": phrase()}]),
        lambda: script.edit("f", phrase() + "\n", "y" + phrase() + "\n"),
        lambda: script.persisted(tamed(), "." * 2000 + phrase()),
        lambda: script.command(rng.choice(["!", "/run "]) + phrase(), phrase()),
        lambda: script.report(script.agent(phrase(), phrase()).bash(phrase(), phrase()), phrase()),
    ]
    for step in [steps[0], *rng.choices(steps, k=20)]:
        step()
    path = script.save(root)
    if rng.random() < 0.4:
        path.write_text("".join(json.dumps(record) + "\n" for record in script.records))


def fragment(rng, text):
    start = rng.randrange(len(text)) if len(text) < 2000 else rng.randrange(len(text) - 30, len(text))
    return fold(rng.choice([str, str.upper, str.lower])(text[start : start + rng.randint(1, 7)]))


@pytest.mark.parametrize("seed", range(12))
def test_hits_equal_those_of_a_naive_search_over_parsed_blocks(root, monkeypatch, seed):
    rng = random.Random(seed)
    if seed % 2:
        monkeypatch.setattr(segments, "BYTES_PER_SEGMENT", 3000)
        monkeypatch.setattr(segments, "TEXTS_PER_SEGMENT", 2)
    for _ in range(3):
        generated(rng, root)
    history, blocks = indexed(), []
    for path in sorted(root.rglob("*.jsonl")):
        for block in blocks_in(path):
            in_main = path.parent.name != "subagents"
            if in_main and block.is_users_words:
                blocks.append((block.id, 0, strip_ansi(block.text)))
            blocks.append((block.id, 1 if in_main and block.kind in ("reply", "thinking") else 2, searchable(block)))
    for _ in range(60):
        text, width = rng.choice(blocks)[2], rng.choice([0, 1, 2, 2, 2, 2])
        words = tuple({fragment(rng, text): None for _ in range(rng.randint(1, 2))})
        found = [hit for batch in history.search(Query(words), SCOPES[width], fork=False) for hit in batch]
        naive = {id for id, level, text in blocks if level <= width and all(word in fold(text) for word in words)}
        assert sorted(hit.entry.id for hit in found) == sorted(naive), words
        assert [hit.entry.time for hit in found] == sorted((hit.entry.time for hit in found), reverse=True)


@pytest.mark.parametrize("folder", ["claude-code/1.0.128", "claude-code/2.0.77", "claude-code/2.1.358", "public"])
def test_recorded_calls_and_commands_are_found_by_any_piece_of_their_text(samples, folder):
    history, rng = indexed(samples / folder), random.Random(0)
    threads = [Thread(part.source, part.path) for s in history.sessions.values() for part in history.parts(s).values()]
    blocks = [block for thread in threads for block in Transcript.whole(thread).blocks.values() if block.call]
    texts = {block.id: text for block in blocks if (text := searchable(block)).strip()}
    for id in rng.sample(sorted(texts), 25):
        start = rng.randrange(max(len(texts[id]) - 20, 1))
        word = fold(texts[id][start : start + 20])
        found = {hit.entry.id for batch in history.search(Query((word,)), "all", fork=False) for hit in batch}
        assert id in found, word


def test_hits_come_newest_first_across_sessions_and_none_is_left_out(root):
    for offset in range(3):
        script = Script(start=START + offset)
        for turn in range(600):
            script.prompt(f"needle {turn * 3 + offset}")
        script.save(root)
    assert [hit.snippet for hit in hits("needle", "prompts")] == [f"needle {n}" for n in reversed(range(1800))]


def test_what_a_fork_copied_is_one_hit_and_belongs_to_the_original_while_that_exists(root):
    script = Script().compact("needle gist").prompt("needle").reply("a needle").bash("ls", "needle").title("Needles")
    path, fork = script.save(root), script.fork().wait(DAY).prompt("needle")
    fork.save(root)
    assert [hit.session for hit in hits("needle")] == [f"claude:{id}" for id in [fork.id] + [script.id] * 5]
    path.unlink()
    assert [hit.session for hit in hits("needle")] == [f"claude:{fork.id}"] * 6


def test_a_fork_with_new_ids_is_one_hit_too(root):
    script, fork = Script().prompt("needle").reply("a needle"), Script()
    for record in script.records:
        origin = {"sessionId": script.id, "messageUuid": record["uuid"]}
        fork.raw(record | {"uuid": "new-" + record["uuid"], "sessionId": fork.id, "forkedFrom": origin})
    fork.save(root), script.save(root)
    assert [hit.session for hit in hits("needle")] == [f"claude:{script.id}"] * 2


def test_the_same_words_in_two_sessions_are_two_hits(root):
    for _ in range(2):
        Script().prompt("continue").save(root)
    assert len(hits("continue")) == 2


def test_file_history_lists_edits_newest_first_and_sets_reads_apart(root):
    Script().prompt("src/api.ts").write("src/api.ts", "one").read("src/api.ts", "one").save(root)
    later = Script("/other", start=START + DAY).prompt("go").write("src/myapi.ts", "x").write("src/api.tsx", "x")
    later.report(later.agent("Fix", "it").edit("src/api.ts", "one\n", "two\n"), "done").save(root)
    found = hits("file:src/api.ts", "prompts")
    assert [(hit.entry.name, hit.direct) for hit in found] == [("Edit", True), ("Read", False), ("Write", True)]
    assert [hit.entry.name for hit in hits("file:api.ts two")] == ["Edit"]
    assert (len(hits("file:/other/src/api.ts")), hits("file:pi.ts")) == (1, [])


def test_command_history_lists_commands_and_whether_they_failed(root):
    script = Script().prompt("docker").bash("docker build .", "no space", failed=True).bash("docker ps", "")
    script.bash("cat notes", "try docker").grep("docker", "").save(root)
    found = [(hit.snippet, hit.entry.failed, hit.direct) for hit in hits("tool:Bash docker", "prompts")]
    assert found == [("cat notes try docker", False, False), ("docker ps", False, True), ("docker build .", True, True)]


def test_a_match_deep_in_a_long_text_is_in_the_snippet(root):
    Script().prompt("Maß " * 5000 + "the needle here " + "hay " * 5000).save(root)
    (hit,) = hits("needle")
    assert hit.snippet.startswith("…") and "the needle here" in hit.snippet and len(hit.snippet) <= 201
