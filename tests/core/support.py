"""Ways to write a history and to ask the product about it."""

import ctypes
import json
import os
import subprocess

import orjson

from sessionview.cli.commands.stats import report_json
from sessionview.index.usage import Report
from sessionview.query import Query
from sessionview.sources.claude.source import ClaudeSource
from sessionview.transcript import Thread
from tests.agents.checks import blocks_of
from tests.conftest import indexed
from tests.terminal import SESSIONVIEW

DAY = 86400
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 24, 1, 2


def lines_of(script):
    return [orjson.dumps(record) + b"\n" for record in script.records]


def saved_as(script, root, data):
    """The script's files, with other bytes in the main one."""
    path = script.save(root)
    path.write_bytes(data)
    return path


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def thread_of(path):
    return Thread(ClaudeSource(path.parents[2]), str(path))


def blocks_in(path):
    return blocks_of(thread_of(path))


def texts_in(path, *kinds):
    return [block.text for block in blocks_in(path) if not kinds or block.kind in kinds]


def only_session():
    (session,) = indexed().sessions.values()
    return session


def hits(text, scope="all", history=None):
    batches = (history or indexed()).search(Query.parse(text), scope, fork=False)
    return [hit for batch in batches for hit in batch]


def listed(text="", history=None):
    return [session.title for session in (history or indexed()).matching(Query.parse(text))]


def stats(text="", history=None):
    history, query, report = history or indexed(), Query.parse(text), Report()
    list(report.gather(history.index, history.matching(query, purpose="usage"), query))
    return report_json(report, history.sessions)


def answers(history):
    """Everything that an index tells of its history."""
    found = [(hit.session, hit.kind, hit.entry.id, hit.snippet) for hit in hits("e", "all", history)]
    return history.sessions, sorted(found), stats("", history)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def execute(*arguments, **options):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 60, **options}
    return subprocess.run([SESSIONVIEW, *map(str, arguments)], **options)


def obey_permissions():
    """A `preexec_fn` that makes file modes bind root as they do anyone else."""
    if os.getuid() == 0:
        for capability in (CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH):
            assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0
