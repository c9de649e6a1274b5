"""Where sessionview keeps its own files, and the optional settings file."""

from __future__ import annotations

import math
import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from sessionview.model import Problem
from sessionview.sources import AGENTS

APP = "sessionview"
REQUIRED_PRICES = ("input", "output")
OPTIONAL_PRICES = ("cache_read", "cache_write", "cache_write_1h")


def cache_folder() -> Path:
    return platformdirs.user_cache_path(APP)


def data_folder() -> Path:
    return platformdirs.user_data_path(APP)


def settings_file() -> Path:
    return platformdirs.user_config_path(APP) / "config.toml"


def make_private(folder: Path) -> Path:
    """Create a folder, and any missing above it, for this user alone."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
    return folder


@dataclass(frozen=True)
class Settings:
    theme: str = ""
    roots: list[str] = field(default_factory=list)
    archive: bool | None = None
    bell: bool = True
    """Ring the terminal's bell when a session becomes blocked."""
    resume: dict[str, list[str]] = field(default_factory=dict)
    """The command to run, by agent."""
    prices: dict[str, dict[str, float]] = field(default_factory=dict)
    """Dollars per million tokens, by model."""

    @classmethod
    def load(cls) -> Settings:
        path = settings_file()
        if not path.exists():
            return cls()
        import tomllib

        try:
            given = tomllib.loads(path.read_text("utf-8-sig"))
            return cls(**{key: _checked(key, value) for key, value in given.items()})
        except (OSError, ValueError) as error:
            raise Problem(f"{path}: {error}") from None


def _checked(key: str, value: Any) -> Any:
    if key == "theme":
        _require(isinstance(value, str), "theme must be a name in quotes")
    elif key == "roots":
        valid = _is_words(value) and all(os.path.isabs(os.path.expanduser(root)) for root in value)
        _require(valid, "roots must be a list of folders, each starting with / or ~/")
    elif key in ("archive", "bell"):
        _require(isinstance(value, bool), f"{key} must be true or false")
    elif key == "resume":
        _require(isinstance(value, dict) and set(value) <= set(AGENTS), f"[resume] takes {', '.join(AGENTS)}")
        value = {agent: shlex.split(words) if isinstance(words, str) else words for agent, words in value.items()}
        _require(all(words and _is_words(words) for words in value.values()), "[resume] takes a command per agent")
    elif key == "prices":
        valid = isinstance(value, dict) and all(map(_is_price, value.values()))
        optional = ", ".join(OPTIONAL_PRICES)
        _require(valid, f'[prices."MODEL"] needs numbers for input and output, and may have {optional}')
    else:
        raise ValueError(f"unknown setting '{key}'")
    return value


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) and "\0" not in word for word in value)


def _is_price(rates: object) -> bool:
    return (
        isinstance(rates, dict)
        and set(REQUIRED_PRICES) <= set(rates) <= {*REQUIRED_PRICES, *OPTIONAL_PRICES}
        and all(type(rate) in (int, float) and 0 <= rate < math.inf for rate in rates.values())
    )


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise ValueError(message)
