"""What the host asks of the chip, one sequence a file."""
