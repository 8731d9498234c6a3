"""What the hardware may not exceed, so that cycle counts compare fairly with other chips'."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from dovela.config import CONFIGS, KIB, Config
from dovela_tools.synth.netlist import MULTIPLIER_MODULE, Instance, Module

MULTIPLIERS = {
    "systolic_cell": [(9, 9)],
    "processing_unit": [(17, 17), (9, 9)],
    "rescaler": [(17, 17)] * 4,
}
"""The modules that may multiply, and with what. A rescaler's one multiplier is in four parts."""

REGISTER_FILE_BITS = 512
"""The largest indexed array outside the memory modules. A larger one would hide from the limits."""

SRAM_WORDS = 8
SRAM_BITS = 256
"""No SRAM compiler serves a memory with fewer words or fewer bits, so that is a `register_file`."""

DEPTH_GROWTH = 1.25
"""The logic depth of `base`, over that of `small`."""


@dataclass(frozen=True)
class Budget:
    """The limits that only a named configuration has."""

    memory_bytes: int
    rescalers: int


BUDGETS = {
    CONFIGS["small"]: Budget(96 * KIB, 8),
    CONFIGS["compact"]: Budget(96 * KIB, 16),
    CONFIGS["base"]: Budget(256 * KIB, 16),
    CONFIGS["large"]: Budget(1024 * KIB, 64),
}


def _is_tiny(module: Module, bits: int) -> bool:
    width = len(module.gates["ports"]["read_data_o"]["bits"])
    return bits < max(SRAM_BITS, SRAM_WORDS * width)


def _multipliers(instance: Instance) -> list[tuple[int, int]]:
    """A module's products, widest first. A `multiplier` counts for the module that holds it."""
    if instance.module.name == MULTIPLIER_MODULE:
        return []
    held = [c.module for c in instance.children.values() if c.module.name == MULTIPLIER_MODULE]
    return sorted(
        (shape for m in (instance.module, *held) for shape in m.multipliers), reverse=True
    )


def module_problems(top: Instance) -> Iterator[str]:
    """Latches, multipliers out of place, and memories that an SRAM could not replace."""
    for instance in {id(i.module): i for i in top.walk()}.values():
        module, used = instance.module, _multipliers(instance)
        if module.latches:
            yield f"{module.name} has a latch"
        allowed = MULTIPLIERS.get(module.name, [])
        if len(used) > len(allowed) or any(
            a > most_a or b > most_b
            for (a, b), (most_a, most_b) in zip(used, allowed, strict=False)
        ):
            yield f"{module.name} has multipliers {used}, and may have {allowed}"
        for memory in module.memories:
            if module.name == "register_file":
                if not _is_tiny(module, memory.bits):
                    yield f"a `register_file` of {memory.bits} bits should be a `ram`"
            elif module.name != "ram" and memory.bits > REGISTER_FILE_BITS:
                yield f"{module.name} has a memory of {memory.bits} bits that is not a `ram`"
            elif module.name == "ram" and (memory.ports > 2 or not memory.registered):
                yield f"a `ram` of {memory.bits} bits has over two ports, or an unregistered read"


def chip_problems(top: Instance, config: Config) -> Iterator[str]:
    """Totals over the whole chip."""
    most = {"systolic_cell": config.array_size**2, "processing_unit": config.nnu_units}
    if budget := BUDGETS.get(config):
        most["rescaler"] = budget.rescalers
        bits = sum(instance.module.memory_bits for instance in top.walk())
        if bits > 8 * budget.memory_bytes:
            yield f"{config.name} has {bits // 8} bytes of memory, over {budget.memory_bytes}"
    counts = Counter(instance.module.name for instance in top.walk())
    for name, limit in most.items():
        if counts[name] > limit:
            yield f"{config.name} has {counts[name]} of {name}, over {limit}"


def depth_problems(small: int, base: int) -> Iterator[str]:
    """Cycles may not be won by paths that grow with the chip."""
    if base > DEPTH_GROWTH * small:
        yield f"the logic depth of base, {base}, is over {DEPTH_GROWTH} times small's, {small}"
