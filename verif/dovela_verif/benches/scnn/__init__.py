"""The bench of the sparse tile."""
