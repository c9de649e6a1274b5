"""The cache in SQLite: keeping it current, searching it and adding it up."""
