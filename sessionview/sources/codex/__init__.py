"""Codex CLI: rollout files, several to a session after a rewind or a fork."""

from sessionview.sources.codex.source import CodexSource

SOURCE = CodexSource
