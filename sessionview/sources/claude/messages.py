"""What teammates, other sessions and background tasks write as `user`, in the words of a notice."""

from __future__ import annotations

import re
from typing import NamedTuple

from sessionview.sources.claude.wrappers import MESSAGE_TAGS, REPORT_TAGS, Wrapper, is_lead_in, tagged, wrappers
from sessionview.sources.fields import Record, string
from sessionview.sources.lines import decoded
from sessionview.text import as_json

_SENDER_ATTRIBUTES = ("from-name", "teammate_id", "name", "source", "from")
_BETWEEN_EVENTS = re.compile(r"</event>\s*+<event>")
_ENVELOPE_FIELDS = ("type", "from", "timestamp")


class TaskReport(NamedTuple):
    """A `<task-notification>`."""

    text: str
    task: str
    call: str
    status: str
    has_result: bool


def sender_of(origin: Record) -> str:
    return string(origin.get("name")) or string(origin.get("server")) or string(origin.get("from"))


def messages(text: str, origin: Record) -> list[str]:
    """One notice for each message in a text. What follows the last one is the client's advice to the model."""
    found = [wrapper for wrapper in wrappers(text) if wrapper.tag in MESSAGE_TAGS]
    if not found:
        sender = sender_of(origin) or string(origin.get("kind")) or "another agent"
        return [f"Message from {sender}\n{text}"]
    notices = [_message(wrapper, origin) for wrapper in found]
    notices[0] += _remark_before(text, found[0])
    return notices


def gist(notice: str) -> str:
    """What a message is about: its summary, or else its text."""
    headline, _, body = notice.partition("\n")
    return headline.partition(": ")[2] or body


def _message(wrapper: Wrapper, origin: Record) -> str:
    named = (wrapper.attributes.get(name) for name in _SENDER_ATTRIBUTES)
    sender = _one_line(next(filter(None, named), "") or sender_of(origin)) or "another agent"
    summary = _one_line(wrapper.attributes.get("summary", ""))
    body = wrapper.inside.strip()
    signal = decoded(body) if body.startswith("{") else {}
    if kind := string(signal.get("type")):
        summary = summary or _one_line(kind.removesuffix("_notification").replace("_", " "))
        body = "\n".join(_field(name, value) for name, value in signal.items() if name not in _ENVELOPE_FIELDS)
    headline = f"Message from {sender}: {summary}" if summary else f"Message from {sender}"
    return f"{headline}\n{body}".strip()


def _field(name: str, value: object) -> str:
    return f"{name}: {string(value) or as_json(value, indent=False)}"


def reports(text: str) -> list[TaskReport]:
    found = [wrapper for wrapper in wrappers(text) if wrapper.tag in REPORT_TAGS]
    if not found:
        return [TaskReport(f"Background task\n{text}", "", "", "", has_result=False)]
    first, *others = (_report(wrapper.inside) for wrapper in found)
    return [first._replace(text=first.text + _remark_before(text, found[0])), *others]


def _report(inside: str) -> TaskReport:
    status = _header(inside, "status")
    before_result = inside.partition("<result>")[0]
    result = _unescaped(tagged(inside, "result")).strip()
    if structured := result.startswith("{") and decoded(result):
        result = f"```json\n{as_json(structured)}\n```"
    events = (_unescaped(event).strip() for event in _BETWEEN_EVENTS.split(tagged(before_result, "event")))
    body = "\n".join(filter(None, [*events, result])) or ("" if "<" in inside else inside.strip())
    headline = _one_line(_header(inside, "summary")) or f"Background task {status}".strip()
    task = _header(inside, "task-id")
    return TaskReport(f"{headline}\n{body}".strip(), task, _header(inside, "tool-use-id"), status, bool(result))


def _header(inside: str, tag: str) -> str:
    """Up to the first closing tag, since a result may quote others."""
    return inside.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _remark_before(text: str, wrapper: Wrapper) -> str:
    """What precedes a wrapper, unless it is one of the client's lead-ins."""
    lead = text[: wrapper.start].strip()
    return f"\n\n{lead}" if lead and not is_lead_in(lead) else ""


def _unescaped(text: str) -> str:
    """Later clients escape what they wrap. A text that has an angle bracket is from an earlier one."""
    if "<" in text or ">" in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _one_line(text: str) -> str:
    return " ".join(_unescaped(text).replace("&quot;", '"').split())
