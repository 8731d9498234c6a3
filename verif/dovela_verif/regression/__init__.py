"""Choosing runs, running them under pytest, and telling the user how they went."""
