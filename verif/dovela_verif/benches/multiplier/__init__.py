"""The bench of the multiplier, whose Booth form no other simulation runs."""
