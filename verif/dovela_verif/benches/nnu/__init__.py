"""The bench of the NNU and the activation unit, on a row buffer."""
