"""Addresses on the host's port that differ in one bit reach different words, for each bit."""

from systemrdl.node import RegNode

from dovela.generate.register_block import register_map
from dovela.generate.registers import Register
from dovela.nnu import isa
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.uvm import limits

WORD_BITS = 2
ONES = 0xFFFF_FFFF


class HostAddresses(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    simulators = ("verilator",)
    nightly_seeds = 2
    cost = 2

    async def body(self) -> None:
        config = self.env.config
        for name, first, size in (
            ("job", isa.HOST_JOB, isa.NnuJob.bits() // 32 * 4),
            ("program", isa.HOST_PROGRAM, isa.PROGRAM_DEPTH * isa.INSTRUCTION_BYTES),
            ("weights", isa.HOST_WEIGHTS, config.nnu_weight_rows * 2 * config.nnu_units),
            ("data", isa.HOST_DATA, config.row_buffer_bytes),
        ):
            await self.memory(name, Register.NNU + first, size)
        await self.wrapping()
        await self.run_well()
        await self.registers()

    async def memory(self, name: str, first: int, size: int) -> None:
        """From the first word and from the last, a step along each bit."""
        steps = [1 << bit for bit in range(WORD_BITS, (size - 1).bit_length())]
        offsets = {end ^ step for end in (0, size - 4) for step in (0, *steps)}
        words = {first + at: self.between(0, ONES) for at in sorted(offsets) if at < size}
        bins = limits.distance_bins((size - 1).bit_length(), WORD_BITS)
        count = self.covergroup("host_address", name, bins)
        self.env.listen_to_host(lambda item: item.is_write or count(item.address ^ first))
        for address in (*words, first):
            await self.env.host.write(address, words[address])
        for address, word in words.items():
            self.env.scoreboard.compare(word, await self.env.host.read(address), hex(address))

    async def wrapping(self) -> None:
        """As all addresses in the row buffer do, those above its size wrap."""
        host, first = self.env.host, Register.NNU + isa.HOST_DATA
        low, high = (
            size.bit_length() - 1 for size in (self.env.config.row_buffer_bytes, isa.HOST_DATA)
        )
        for bit in range(low, high):
            await host.write(first + (1 << bit), word := self.between(0, ONES))
            self.env.scoreboard.compare(word, await host.read(first), f"address bit {bit}")

    async def registers(self) -> None:
        """No register answers, or takes a store, one bit away from its address."""
        host, compare = self.env.host, self.env.scoreboard.compare
        mapped = self.env.context.once(_register_addresses)
        before = await host.read_all(mapped)
        steps = [1 << bit for bit in range(WORD_BITS, Register.NNU.bit_length() - 1)]
        for address in sorted({at ^ step for at in mapped for step in steps} - set(mapped)):
            compare(0, await host.read(address), f"address {address:#x}")
            await host.write(address, ONES)
        compare(before, await host.read_all(mapped), "the registers")


def _register_addresses() -> list[int]:
    registers = register_map().descendants(unroll=True)
    return [node.absolute_address for node in registers if isinstance(node, RegNode)]
