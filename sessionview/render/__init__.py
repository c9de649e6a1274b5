"""Blocks into styled rows, for the viewer, the terminal and the exports alike. Nothing here imports Textual."""
