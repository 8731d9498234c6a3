"""A caller's image against cocotbext-axi's memory: the baseline for the speed of simulation."""

from pyuvm import uvm_factory

from dovela_verif.benches.chip.memory import Memory
from dovela_verif.benches.chip.python_memory import PythonMemory
from dovela_verif.benches.chip.sequences import given_image


class GivenImageSlowly(given_image.GivenImage):
    @classmethod
    def configure(cls) -> None:
        uvm_factory().set_type_override_by_type(Memory, PythonMemory)
