import os

import pytest

from tests.agents.checks import opened
from tests.agents.writers import Grok, dumps, tell


def source_of(log):
    history, session, _ = opened(log)
    return history.source_of(session)


def test_the_register_lists_the_sessions_whose_process_lives(home):
    log = tell(Grok(home))
    source = source_of(log)
    assert source.register() is None
    entries = [{"session_id": log.id, "pid": os.getpid()}, {"session_id": "crashed", "pid": 2**30}, {"pid": None}]
    (home / ".grok/active_sessions.json").write_text(dumps(entries))
    assert {name: entry.pid for name, entry in source.register().items()} == {log.id: os.getpid()}


@pytest.mark.parametrize(("setting", "days"), [("7", 7), ("0", 30), ('"7"', 30), ("[", 30)])
def test_the_clean_up_follows_its_setting(home, setting, days):
    source = source_of(tell(Grok(home)))
    assert source.retention_days() == 30
    (home / ".grok/config.toml").write_text(f"[storage]\ncleanup_ttl_days = {setting}\n")
    assert source.retention_days() == days


def test_only_a_manual_title_is_the_users(home):
    log = tell(Grok(home))
    log.rename("Made up by the model")
    assert opened(log)[1].renamed == ""
    log.summary["title_is_manual"] = True
    log.rename("Mine")
    assert opened(log)[1].renamed == "Mine"
