"""The items of a message or a result that are neither text nor calls: images, documents and unknown types."""

from __future__ import annotations

from sessionview.model import Image
from sessionview.model.blocks import Sort
from sessionview.sources.claude.stream import Stream
from sessionview.sources.fields import Record, joined, mapping, string

_OPAQUE_FIELDS = ("type", "id", "tool_use_id", "data", "signature", "cache_control", "caller", "page_age")


def add_images(stream: Stream, items: list[Record], owner: str) -> None:
    for index, item in enumerate(items):
        if item.get("type") == "image":
            source = mapping(item.get("source"))
            block = stream.block("image", "", name=f"{owner}:image{index}")
            block.image = Image(string(source.get("media_type")), string(source.get("data")), string(source.get("url")))


def add_other(stream: Stream, item: Record, index: int) -> None:
    """A labelled row, with whatever text the item has."""
    sort: Sort = "attachment" if item.get("type") == "document" else "unknown"
    stream.notice(sort, _described(item), index)


def result_text(content: object) -> str:
    """A result's content as text. That of a call run by the server is an object, or a list of them."""
    if type(content) is not list:
        return _text_in(content)
    return "\n".join(filter(None, map(_result_item, content)))


def _result_item(item: object) -> str:
    if type(item) is not dict:
        return string(item)
    kind = string(item.get("type"))
    if kind == "image":
        return ""
    if kind in ("", "text", "tool_reference") or kind.endswith("_result"):
        return string(item.get("text")) or _text_in(item)
    return _described(item)


def _described(item: Record) -> str:
    if item.get("type") != "document":
        name = " ".join(string(item.get("type")).replace("_", " ").split()) or "unknown content"
        return f"{name.capitalize()}\n{_text_in(item)}".strip()
    source = mapping(item.get("source"))
    name = string(item.get("title")) or string(source.get("url")) or string(source.get("media_type"))
    text = string(source.get("data")) if source.get("type") == "text" else joined(source.get("content"))
    headline = f"Document: {' '.join(name.split())}" if name else "Document"
    return f"{headline}\n{text}".strip()


def _text_in(data: object) -> str:
    """The strings in it that a person can read."""
    texts = []
    stack = [data]
    while stack:
        item = stack.pop()
        if type(item) is str:
            texts.append(item)
        elif type(item) is list:
            stack += reversed(item)
        elif type(item) is dict:
            stack += reversed([value for name, value in item.items() if _is_readable(item, name)])
    return "\n".join(filter(None, texts))


def _is_readable(item: Record, name: str) -> bool:
    if name == "data" and item.get("type") == "text":
        return True
    return name not in _OPAQUE_FIELDS and not name.startswith("encrypted_")
