"""Checks the enables that only save power: a part of the design that has no work must rest.

Such an enable changes no result, so no port shows it. Under Verilator, the target must make the
signals `public`.
"""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import reduce
from typing import Any

from cocotb.handle import HierarchyArrayObject, HierarchyObject

from dovela_verif.uvm.context import CheckFailure
from dovela_verif.uvm.env import Env
from dovela_verif.uvm.scoreboard import Scoreboard
from dovela_verif.uvm.signals import read

RAM_ENABLES = ("ram.read_i", "ram.write_i")
"""For a target's `public`."""


async def check_rest(
    env: Env,
    scoreboard: Scoreboard,
    registers: Iterable[str] = (),
    enables: Iterable[str] = (),
    cycles: int = 8,
) -> None:
    """For `cycles` clocks the `enables` must be low, and the `registers` must not load.

    Each is a path from the top module, whose last part may be a pattern. The registers get noise
    deposited in them, so that a load shows even if it brings the value that they had.
    """
    rng, clock = env.context.rng(f"rest/{env.cycle}"), env.context.clock
    held = _signals(env.dut, registers)
    expected = dict.fromkeys(watched := _signals(env.dut, enables), 0)
    await clock.falling_edge
    if held:
        env.context.counters.leave_all_unchecked()  # the noise stays in the design
    for path, register in held.items():
        noise = int.from_bytes(rng.bytes(len(register) // 8 + 1))
        register.value = expected[path] = noise % (1 << len(register))
    for _ in range(cycles):
        await clock.falling_edge
        for path, signal in (watched | held).items():
            scoreboard.compare(expected[path], read(signal), f"{path}, which should be at rest")
    await clock.rising_edge


def memory_enables(scope: Any) -> Iterator[str]:
    """The paths of the read and write enables of every memory in or below `scope`."""
    if isinstance(scope, HierarchyObject) and scope._def_name in ("ram", "single_port_ram"):
        yield from (f"{scope._path.partition('.')[2]}.{port}" for port in ("read_i", "write_i"))
    elif isinstance(scope, HierarchyObject | HierarchyArrayObject):
        for child in scope:
            yield from memory_enables(child)


def _signals(dut: Any, paths: Iterable[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for path in paths:
        scope, _, pattern = path.rpartition(".")
        members = reduce(_inner, re.findall(r"\w+", scope), dut)._items()
        matches = {f"{scope}.{name}": each for name, each in members if fnmatchcase(name, pattern)}
        if not matches:
            raise CheckFailure(f"the design has no signal {path}")
        found |= matches
    return found


def _inner(scope: Any, name: str) -> Any:
    return scope[int(name) if name.isdigit() else name]
