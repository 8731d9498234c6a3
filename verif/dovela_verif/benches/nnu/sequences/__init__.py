"""One sequence a file."""
