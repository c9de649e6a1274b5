"""What the user and the model said to each other, from Codex's older events and its newer items alike."""

from __future__ import annotations

from sessionview.model import Block, Call
from sessionview.model.blocks import Sort
from sessionview.sources.claude.wrappers import tagged
from sessionview.sources.codex import prose
from sessionview.sources.codex.team import Team
from sessionview.sources.fields import Record, joined, mapping, mappings, string, strings
from sessionview.sources.lines import decoded
from sessionview.sources.turns import TurnParser, pictures

CONTENT_TYPES = frozenset(("text", "Text", "input_text", "output_text", "image", "local_image", "input_image"))
MENTION_TYPES = frozenset(("skill", "mention"))
"""They give the path of something that the prompt's text names."""

_CAUSES: dict[str, tuple[Sort, str]] = {
    "<hook_prompt": ("nudge", "A hook told the model to go on"),
    "<goal_context": ("nudge", "Going on towards the goal"),
    "<codex_internal_context": ("nudge", "Codex told the model to go on"),
}
"""Messages in the user's name that have no event, and that the model answers."""


class Dialogue:
    def __init__(self, parser: TurnParser, team: Team) -> None:
        self.parser = parser
        self.team = team
        self.last_words = ""
        """The model's latest message, which may turn out to be a summary."""
        self.attached: list[Record] = []
        """The images that were sent with the coming prompt. Its event has only their paths."""
        self.last_error = ""
        self.verdict = ""
        """Of the review that this turn showed."""
        self.thoughts: set[str] = set()
        """Of this turn. Some models repeat their summaries so far with each new one."""
        self.unpaired_command = ("", "")
        """The latest `!` command and the form of its record, until it comes in the other form."""

    def start_turn(self) -> None:
        self.last_error = ""
        self.verdict = ""
        self.thoughts.clear()

    def prompted(self, message: Record) -> None:
        parser = self.parser
        content = message.get("content")
        text = string(message.get("message")) or joined(content)
        places = strings(message.get("images")) + strings(message.get("local_images"))
        images = self.attached or content or [{"type": "image", "url": place} for place in places]
        self.attached = []
        self.thoughts.clear()
        if text.lstrip().startswith("<heartbeat>"):
            instructions = tagged(text, "instructions") or tagged(text, "heartbeat")
            parser.notice("schedule", "Scheduled prompt", instructions)
            parser.note_errand(instructions)
            return
        request = prose.request_in(text)
        parser.prompt(request.words, images)
        if request.context:
            parser.notice("attachment", request.context)
        self._show_unknown(content)

    def replied(self, message: Record) -> None:
        text = string(message.get("message") or message.get("text")) or joined(message.get("content"), "")
        if self.verdict and self.verdict in text:
            return
        reply = prose.reply_in(text)
        self.parser.say("reply", reply.text)
        for url in reply.pull_requests:
            self.parser.notice("pull_request", f"Pull request {url}").pull_request = url
        self._show_unknown(message.get("content"))

    def _show_unknown(self, content: object) -> None:
        for item in mappings(content):
            if string(item.get("type")) not in CONTENT_TYPES | MENTION_TYPES:
                self.parser.unknown(item.get("type"), item)

    def reasoned(self, thought: Record) -> None:
        paragraphs = strings(thought.get("summary_text")) or strings(thought.get("raw_content"))
        text = string(thought.get("text")) or "\n\n".join(paragraphs)
        if text not in self.thoughts:
            self.thoughts.add(text)
            self.parser.say("thinking", text)

    def failed(self, error: Record) -> None:
        """An error may be both an event and the end of its turn. Its message may be the server's JSON."""
        message = string(error.get("message"))
        if message and message == self.last_error:
            return
        self.last_error = message
        answer = decoded(message) if message.startswith("{") else {}
        reason = string(mapping(answer.get("error")).get("message") or answer.get("detail"))
        self.parser.request_failed(reason or message)

    def review_started(self, review: Record) -> None:
        self.parser.block("command", f"/review {string(review.get('user_facing_hint'))}".strip(), Call(""))

    def review_ended(self, event: Record) -> None:
        review = mapping(event.get("review_output"))
        self.parser.say("reply", prose.review_text(review))
        self.verdict = string(review.get("overall_explanation")).strip()

    def compacted(self, compaction: Record) -> None:
        """The message is a preamble for the model, then the model's last words."""
        message = string(compaction.get("message"))
        is_summary = self.last_words and message.endswith(self.last_words)
        self.parser.compacted(self.last_words if is_summary else message)

    def told(self, message: Record) -> None:
        """A message as the model sees it. Only what has no event of its own is shown."""
        content = message.get("content")
        if message.get("role") == "assistant":
            self.last_words = joined(content)
        elif message.get("role") == "user":
            self.attached = [item for item in mappings(content) if pictures([item])]
            self._told_for_user(joined(content))

    def _told_for_user(self, text: str) -> None:
        if text.startswith("<subagent_notification>"):
            self.team.notified(tagged(text, "subagent_notification"))
        elif text.startswith("<user_shell_command>"):
            self._shell_message(text)
        for opening, (sort, headline) in _CAUSES.items():
            if text.startswith(opening):
                self.parser.notice(sort, headline, text.partition(">")[2].rpartition("</")[0])

    def _shell_message(self, text: str) -> None:
        if block := self.user_command(tagged(text, "command").strip(), "message"):
            head, _, output = tagged(text, "result").partition("\nOutput:\n")
            code = head.strip().partition("\n")[0].removeprefix("Exit code: ")
            self.parser.finish(block, output.removesuffix("\n"), int(code[:9]) if code.isdecimal() else 0)

    def user_command(self, line: str, form: str) -> Block | None:
        """The block of a `!` command. None if it is already shown, since some versions record it in two forms."""
        earlier_line, earlier_form = self.unpaired_command
        if line == earlier_line and form != earlier_form:
            self.unpaired_command = ("", "")
            return None
        self.unpaired_command = (line, form)
        return self.parser.command(line)
