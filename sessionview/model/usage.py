"""What requests to a model consumed."""

from __future__ import annotations

from typing import NamedTuple


class Usage(NamedTuple):
    """What one request to a model consumed. The five token classes do not overlap."""

    key: str
    """Equal in all copies of the request, and different for any other request in any session."""
    time: float
    model: str
    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    web_searches: int = 0
    premium: float = 1.0
    """The factor on token prices for fast mode or a chosen region."""
    inherited: bool = False
    message: str = ""
    """What a side thread's replay of this reply shares with it."""
    side: bool = False


class Tokens(NamedTuple):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
