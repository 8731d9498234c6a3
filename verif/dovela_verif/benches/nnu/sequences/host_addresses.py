"""In each memory of the host's window, words whose addresses differ in one bit are different.

Each bit of the job and of an instruction also holds both values.
"""

from dovela.nnu import isa
from dovela_verif.benches.nnu.sequence import NnuSequence


class HostAddresses(NnuSequence):
    nightly_seeds = 5

    async def body(self) -> None:
        for base, size in (
            (isa.HOST_JOB, isa.HOST_CONTROL),
            (isa.HOST_PROGRAM, isa.PROGRAM_DEPTH * isa.INSTRUCTION_BYTES),
            (isa.HOST_WEIGHTS, self.geometry.weight_rows * self.geometry.row_bytes),
            (isa.HOST_DATA, self.env.size),
        ):
            steps = [0, *(1 << bit for bit in range(2, size.bit_length() - 1))]
            anchors = (0, size - 4, 4 * int(self.rng.integers(size // 4)))
            addresses = [base + (anchor ^ step) for anchor in anchors for step in steps]
            for address in addresses:
                await self.host_write(address, self.rng.bytes(4))
            for address in addresses:
                await self.host_read(address)
        for base, size in (
            (isa.HOST_JOB, isa.HOST_CONTROL),
            (isa.HOST_PROGRAM, isa.INSTRUCTION_BYTES),
        ):
            for byte in (b"\x00", b"\xff", b"\x00"):
                await self.host_write(base, byte * size)
                for offset in range(0, size, 4):
                    await self.host_read(base + offset)
