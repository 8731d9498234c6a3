"""Building RTL and running one simulation."""
