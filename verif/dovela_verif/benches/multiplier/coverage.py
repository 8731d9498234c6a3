"""Functional coverage of the multiplier."""

from dovela_verif.uvm import Covergroup, Env


def operand_coverage(env: Env) -> Covergroup:
    """Each sign of one operand, with each sign of the other."""
    signs = {"negative": lambda value: value < 0, "zero": 0, "positive": lambda value: value > 0}
    return env.add_covergroup("operands", a=signs, b=signs, addend=signs).cross("a", "b")
