"""Files as people have them give what the clean file gives."""

import codecs
import json
import os
import shutil

import pytest

from sessionview.demo.script import Script
from tests.core.support import hits, lines_of, only_session

QUERIES = [
    "café",
    "连接",
    "🍵",
    "C:\\posts",
    '"café" mangled',
    "passed",
    "src/slug.py",
    "exploded",
    "feed",
    "seems",
    "e",
]


def reserialised(data, **options):
    return b"".join(json.dumps(json.loads(line), **options).encode() + b"\n" for line in data.splitlines())


FORMS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\n \t\r\n"),
    "no final newline": lambda data: data.rstrip(),
    "notepad": lambda data: codecs.BOM_UTF8 + data.rstrip().replace(b"\n", b"\r\n"),
    "padded": lambda data: data.replace(b"\n", b"  \n  "),
    "spaces": lambda data: reserialised(data, ensure_ascii=False),
    "escapes": lambda data: reserialised(data, separators=(",", ":")),
    "sorted keys": lambda data: reserialised(data, sort_keys=True),
    "escaped slashes": lambda data: data.replace(b"/", b"\\/"),
    "escaped letters": lambda data: data.replace(b"ss", b"s\\u0073"),
}


def view(cli, target):
    shown = cli("show", target, "--format", "json").rows[0]
    del shown["session"]["bytes"], shown["session"]["path"]
    return shown


def found():
    return {query: [(hit.entry.id, hit.snippet) for hit in hits(query)] for query in QUERIES}


@pytest.mark.parametrize("form", FORMS)
def test_another_spelling_of_a_file_reads_and_searches_the_same(root, cli, story, form):
    story.save(root)
    clean = view(cli, story.id), found()
    assert all(clean[1].values())
    for path in root.rglob("*.jsonl"):
        path.write_bytes(FORMS[form](path.read_bytes()))
    assert (view(cli, story.id), found()) == clean


@pytest.mark.parametrize("level", range(4))
def test_any_part_of_the_path_may_be_a_link(root, home, cli, story, level):
    path = story.save(root)
    clean = view(cli, story.id), found()
    linked = [path, *path.parents][level]
    linked.symlink_to(shutil.move(linked, home / "elsewhere"))
    assert (view(cli, story.id), found()) == clean
    assert view(cli, path) == clean[0]


@pytest.mark.parametrize(
    "name", ["my chat (1).jsonl", "旅行 🍵.JSONL", "no-suffix", "a\nb.txt", os.fsdecode(b"\xe9.jsonl")]
)
def test_a_loose_file_may_have_any_name(root, home, cli, name):
    script = Script().prompt("Why?").bash("ls", "a.py").reply("Because.")
    script.save(root)
    (home / name).write_bytes(b"".join(lines_of(script)))
    loose, clean = view(cli, name), view(cli, script.id)
    del loose["session"]["id"], clean["session"]["id"]
    assert loose == clean


@pytest.mark.parametrize("folder", ["with space [1]", "subagents", "agent-smith", os.fsdecode(b"caf\xe9")])
def test_a_history_may_lie_under_any_folder(root, home, cli, story, folder, monkeypatch):
    story.save(root)
    clean = view(cli, story.id), found()
    os.renames(root, home / folder / "claude")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / folder / "claude"))
    assert (view(cli, story.id), found()) == clean


def test_a_session_from_windows_keeps_its_paths_and_is_found_by_either_slash(root):
    script = Script("C:\\Users\\ada\\blog").prompt("go").persisted("type log", "x" * 3000 + " needle")
    details = script.records[-1]["toolUseResult"]
    details["persistedOutputPath"] = "C:" + details["persistedOutputPath"].replace("/", "\\")
    script.tool("Write", {"file_path": "C:\\Users\\ada\\blog\\src\\api.ts", "content": "x"}, "ok").save(root)
    assert (only_session().cwd, only_session().project) == ("C:\\Users\\ada\\blog", "C:/Users/ada/blog")
    for query in ("file:src/api.ts", "file:src\\api.ts", "project:ada\\blog go", "needle", "blog\\src"):
        assert len(hits(query)) == 1, query


def test_the_side_files_of_a_mac_are_no_sessions(root):
    path = Script().prompt("go").save(root)
    (path.parent / f"._{path.name}").write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X        \0")
    (path.parent / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    assert only_session().title == "go"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "holds no message"),
        (b'{"type":"ai-title","aiTitle":"x","sessionId":"a"}\n', "holds no message"),
        (b"# Notes\nhello\n", "is not a Claude Code transcript"),
        (b'{"level":"info","message":"started"}\n', "is not a Claude Code transcript"),
        (b"\x89PNG\r\n\x1a\n\0\0{", "is not a Claude Code transcript"),
        (json.dumps(Script().prompt("go").records[0], indent=2).encode(), "one JSON object a line"),
        (json.dumps(Script().prompt("go").records, indent=2).encode(), "one JSON object a line"),
        (lines_of(Script().prompt("go"))[0].decode().encode("utf-16"), "UTF-16"),
    ],
    ids=["empty", "stub", "prose", "log", "picture", "indented", "array", "utf-16"],
)
def test_a_file_that_is_no_transcript_is_told_so(home, cli, data, reason):
    (home / "x.jsonl").write_bytes(data)
    assert reason in cli("show", "x.jsonl").complaint
    assert reason in cli("x.jsonl").complaint
