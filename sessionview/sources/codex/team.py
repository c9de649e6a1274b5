"""Codex's subagents as their parent sees them: started, spoken to, waited for, and reporting back."""

from __future__ import annotations

import zlib

from sessionview.model import Block, Call
from sessionview.sources.codex.outputs import ToolResult
from sessionview.sources.fields import Record, joined, mapping, string, strings
from sessionview.sources.lines import decoded
from sessionview.sources.turns import IN_BACKGROUND, REFUSED, TurnParser

TOOLS = ("send_input", "send_message", "followup_task", "wait_agent", "close_agent", "resume_agent")
"""Those that address subagents which are already there."""


class Team:
    def __init__(self, parser: TurnParser) -> None:
        self.parser = parser
        self.nicknames: dict[str, str] = {}
        self.at_work: dict[str, Block] = {}
        """The calls that started the subagents which have not reported yet."""
        self.reported: set[int] = set()
        """Checksums. A report is repeated in a notification, and whenever its author is waited for or closed."""

    def addressees(self, arguments: Record) -> str:
        agents = strings(arguments.get("targets") or arguments.get("ids"))
        agents += strings([arguments.get("target") or arguments.get("id")])
        return ", ".join(self.nicknames.get(agent, agent) for agent in agents)

    def spawned(self, block: Block, call: Call, outcome: ToolResult) -> None:
        """A spawn that worked answers in JSON. Anything else is the reason why it did not."""
        answer = decoded(outcome.output)
        call.subagent = call.subagent or string(answer.get("agent_id"))
        if not answer and not call.subagent:
            self.parser.finish(block, outcome.output, failed=True)
            call.status = outcome.status or REFUSED
            return
        self.parser.finish(block, "")
        call.status = IN_BACKGROUND
        if nickname := string(answer.get("nickname")):
            self.nicknames[call.subagent] = nickname
            call.note = f"{nickname} ({call.note})" if call.note else nickname
        for name in filter(None, (call.subagent, string(answer.get("task_name")))):
            self.at_work[name] = block

    def answered(self, block: Block, call: Call, outcome: ToolResult) -> None:
        answer = decoded(outcome.output)
        if not answer:
            self.parser.finish(block, outcome.output, failed=outcome.failed)
            return
        self.parser.finish(block, string(answer.get("message")))
        if answer.get("timed_out"):
            call.status = "timed out"
        arguments = mapping(call.input)
        if call.name == "wait_agent":
            for agent, status in mapping(answer.get("status")).items():
                self.report(agent, status)
        elif call.name == "close_agent":
            agent = string(arguments.get("target") or arguments.get("id"))
            self.report(agent, answer.get("previous_status") or answer.get("status"))
            self._ended(agent, "closed")

    def notified(self, text: str) -> None:
        notification = decoded(text)
        self.report(string(notification.get("agent_path") or notification.get("agent_id")), notification.get("status"))

    def report(self, agent: str, status: object) -> None:
        """`status` is a word while a subagent has nothing to say, and else holds its last message or its error."""
        details = mapping(status)
        if "completed" not in details and "errored" not in details:
            return
        failed = "errored" in details
        text = string(details.get("errored") or details.get("completed"))
        checksum = zlib.crc32(f"{agent}{text}".encode(errors="replace"))
        if checksum in self.reported:
            return
        self.reported.add(checksum)
        name = self.nicknames.get(agent, agent)
        headline = f"Agent {name} failed" if failed else f"Agent {name} finished"
        notice = self.parser.notice("report", headline, text, failed=failed)
        notice.call = Call("", "agent", subagent=agent)
        self._ended(agent, "failed" if failed else "completed")

    def message(self, item: Record) -> None:
        """The newer form, in which agents write to one another under their task's name."""
        author = string(item.get("author"))
        head, marker, body = joined(item.get("content")).partition("\nPayload:\n")
        text = (body if marker else head).strip()
        if text:
            self.parser.notice("message", f"Message from {author or 'another agent'}", text)
        if marker and "FINAL_ANSWER" in head:
            self._ended(author, "completed")

    def _ended(self, agent: str, status: str) -> None:
        block = self.at_work.pop(agent, None)
        if block and block.call:
            block.call.status = status
            block.failed = status == "failed"
            self.parser.changed(block)
