"""Files and databases into the model: one module or package per agent."""

from __future__ import annotations

import os
from importlib import import_module

from sessionview.sources.base import Source

AGENTS: dict[str, tuple[str, ...]] = {
    "claude": (),
    "codex": ("~/.codex", "$CODEX_HOME"),
    "opencode": ("~/.local/share/opencode", "$XDG_DATA_HOME/opencode", "$OPENCODE_DB"),
    "pi": ("~/.pi/agent", "$PI_CODING_AGENT_DIR", "$PI_CODING_AGENT_SESSION_DIR"),
    "kimi": ("~/.kimi-code", "$KIMI_CODE_HOME"),
    "grok": ("~/.grok", "$GROK_HOME"),
    "antigravity": ("~/.gemini/antigravity-cli",),
}
"""Each agent's module, which exports `SOURCE`, and the paths whose presence makes it worth importing."""


def source_class(agent: str) -> type[Source]:
    found: type[Source] = import_module(f"{__name__}.{agent}").SOURCE
    return found


def discover() -> list[Source]:
    """The stores on this machine. Claude Code's is always among them, since it may appear later."""
    found: list[Source] = []
    for agent, signs in AGENTS.items():
        paths = [os.path.expanduser(os.path.expandvars(sign)) for sign in signs]
        if not paths or any(map(os.path.exists, paths)):
            found += source_class(agent).discover()
    return found
