"""What the reader can show. `page.py` is the interface."""
