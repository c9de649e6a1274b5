"""What is typed into a question is the user's words, in every agent that records it."""

import pytest

from tests.agents.checks import opened
from tests.agents.writers import Codex, Opencode, Opencode2, dumps
from tests.core.support import hits

QUESTIONS = [{"id": "which", "question": "Which?", "options": [{"label": "A"}, {"label": "B"}]}]


@pytest.mark.parametrize("writer", [Codex, Opencode, Opencode2])
def test_a_typed_answer(writer, home):
    log = writer(home)
    log.prompt("Ask me.")
    if writer is Codex:
        log.call("request_user_input", questions=QUESTIONS)
        log.output(dumps({"answers": {"which": {"answers": ["B", "user_note: mind the quince"]}}}))
    else:
        log.tool("question", {"questions": QUESTIONS}, "Answered.", answers=[["B", "mind the quince"]])
    history, _, (_, asked, words) = opened(log)
    assert asked.call.items == [("heading", "Which?"), ("open", "A"), ("chosen", "B"), ("chosen", "typed below")]
    assert words.text == "mind the quince"
    assert [hit.entry.id for hit in hits("quince", "prompts", history)] == [words.id]
