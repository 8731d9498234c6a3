"""The one exception that stands for bad input rather than a fault in Dovela."""


class Refusal(Exception):
    """Dovela will not go on. The message names the cause and, where there is one, the fix."""
