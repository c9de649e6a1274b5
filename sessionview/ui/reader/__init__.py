"""The transcript pane."""
