"""Claude Code: `<config>/projects/<folder>/<id>.jsonl`, as written by CLI 1.0 to 2.1."""

from sessionview.sources.claude.source import ClaudeSource

SOURCE = ClaudeSource
