"""The parts that panes, pages and screens are made of."""
