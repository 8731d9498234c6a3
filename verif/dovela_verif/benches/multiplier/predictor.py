"""The multiplier's predictor."""

from collections.abc import Mapping

from dovela_verif.uvm import Predictor, Transfer


def operand_ranges(shape: Mapping[str, int]) -> dict[str, range]:
    """The values of each input, for the multiplier's parameters. A missing addend is 0."""

    def values(bits: int, signed: int) -> range:
        low = -(signed << bits >> 1)
        return range(low, low + (1 << bits))

    return {
        "a": values(shape["ABits"], shape["ASigned"]),
        "b": values(shape["BBits"], shape["BSigned"]),
        "addend": values(shape["AddendBits"], 1),
    }


def operands(shape: Mapping[str, int], transfer: Transfer) -> dict[str, int]:
    """The numbers that a beat's bits stand for."""
    return {
        name: (transfer.beat[name] - legal.start) % len(legal) + legal.start
        for name, legal in operand_ranges(shape).items()
    }


class MultiplierPredictor(Predictor):
    """Both forms give the low bits of a * b + addend."""

    inputs = ("operands",)
    outputs = ("result",)

    def write_operands(self, transfer: Transfer) -> None:
        a, b, addend = operands(self.parameters, transfer).values()
        result = (a * b + addend) % (1 << self.parameters["ResultBits"])
        both = {"operator": result, "booth": result}
        self.predict("result", both, cause=lambda: f"{a} * {b} + {addend}")
