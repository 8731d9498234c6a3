"""The whole chip, driven as a host drives it and checked against the golden chip."""
