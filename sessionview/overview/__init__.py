"""What happened in a session and why it cost that, and what was done on each day."""
