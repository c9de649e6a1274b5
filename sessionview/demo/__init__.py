"""A made-up history for `sessionview --demo`, and the record writer behind it."""
