"""The report of a regression, and its gate."""
