"""What the keys do to the session or the block on screen. Each module is imported when first used."""
