"""A session as text, Markdown, HTML, JSON or a patch.

| Module | Job |
|---|---|
| `documents` | The way from options to a document: choose, mask, cut, write |
| `threads`, `excerpt`, `turns`, `cutting` | Which blocks are taken along |
| `secrets/`, `masking`, `rewriting` | Finding secrets, and taking them out |
| `text`, `markdown`, `html`, `data` | One format each |
| `clips` | What can be copied of one block |
| `files` | Saving |
"""
