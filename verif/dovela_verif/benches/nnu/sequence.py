"""What every sequence of the NNU's bench can do."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from cocotb.triggers import gather
from numpy.typing import ArrayLike, DTypeLike, NDArray

from dovela.nnu import images, isa, jobs, programs
from dovela.nnu.isa import ActivationStep, Geometry, LoadTarget, NnuJob, Program
from dovela.nnu.model import load_indices
from dovela_verif.benches.nnu.env import NnuEnv
from dovela_verif.uvm import Beat, Sequence


class Work(NamedTuple):
    """A job, with its program and what it takes from the weight stream."""

    job: NnuJob
    program: Program
    stream: bytes = b""


def words(image: bytes, size: int) -> list[int]:
    """An image cut into little-endian words of `size` bytes."""
    return [int.from_bytes(image[i : i + size], "little") for i in range(0, len(image), size)]


class NnuSequence(Sequence):
    """The base of this bench's sequences. `dovela.nnu.jobs` and `programs` make common work."""

    env: NnuEnv
    targets: ClassVar[Collection[str]] = ("tiny", "small", "base", "large")
    measured: ClassVar[Collection[str]] = ("tiny",)

    @property
    def geometry(self) -> Geometry:
        """The NNU's units and lanes."""
        return self.env.geometry

    @property
    def out(self) -> int:
        """An odd address in the middle of the data memory."""
        return self.env.size // 2 + 1

    def noise(self, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        """A random tensor."""
        count = int(np.prod(shape)) * np.dtype(dtype).itemsize
        return np.frombuffer(self.rng.bytes(count), dtype).reshape(shape)

    async def fill(self, address: int, tensor: NDArray[Any]) -> None:
        """Put a tensor in the data memory."""
        port = max(self.geometry.row_bytes, 4 * self.geometry.lanes)
        await self.env.fills.send(
            {"addr": address + i * port, "data": word, "count": min(port, tensor.nbytes - i * port)}
            for i, word in enumerate(words(tensor.tobytes(), port))
        )

    async def load(self, target: LoadTarget, index: int, image: bytes) -> None:
        """Write an image through the load port, from beat `index` on.

        The beats go in any order, so that one that spills into its neighbours is not covered up.
        """
        beats = words(image, self.geometry.lanes)
        indices = load_indices(target, index, len(beats))
        await self.env.loads.send(
            {"target": target, "index": indices[i], "data": beats[i]}
            for i in self.rng.permutation(len(beats))
        )
        await self.env.cycles(1)

    async def load_program(self, start: int, program: Program) -> None:
        """Put a program in the program memory, from instruction `start` on."""
        index = start * isa.INSTRUCTION_BYTES // self.geometry.lanes
        await self.load(LoadTarget.PROGRAM, index, images.encode_program(program))

    async def place(self, batch: Iterable[Work], start: int = 0) -> list[Work]:
        """Load the programs end to end from `start`, and point each job at its own."""
        placed = []
        for job, program, stream in batch:
            job = replace(job, start=start % isa.PROGRAM_DEPTH, length=len(program))
            placed.append(Work(job, program, stream))
            await self.load_program(job.start, program)
            start += len(program)
        return placed

    async def issue(self, batch: list[Work]) -> None:
        """Send jobs whose programs are in place, back to back, and wait for them."""
        stream = b"".join(work.stream for work in batch)
        await gather(
            self.env.jobs.send({"record": work.job.to_int()} for work in batch),
            self.env.weights.send({"data": beat} for beat in words(stream, self.geometry.units)),
        )
        await self.env.idle()

    async def run(self, job: NnuJob, program: Program, stream: bytes = b"") -> None:
        """Load a program, run a job with it on the weights `stream`, and wait for its end."""
        await self.issue(await self.place([Work(job, program, stream)]))

    async def keep(self, weights: NDArray[Any], wide: bool) -> None:
        """Put weights[lane, row] in the weight memory, chunk after chunk from row 0."""
        lanes, rows = weights.shape
        job = replace(
            jobs.lanes_job(self.geometry, lanes, wide),
            weight_stride=rows % self.geometry.weight_rows,
        )
        stream = images.weight_stream(self.geometry, weights, wide)
        await self.run(job, programs.keep_weights(rows), stream)

    def sums_beat(
        self, sums: Iterable[int], step: ActivationStep, address: int, **rest: int
    ) -> Beat:
        """A beat for the array's port."""
        lanes = [int(value) % (1 << 40) << 40 * lane for lane, value in enumerate(sums)]
        beat = {"data": sum(lanes), "step": step.to_int(), "addr": address, "count": len(lanes)}
        return {"parameter": 0, "last": 0} | beat | rest

    def stored(self, dtype: DTypeLike, count: int) -> NDArray[Any]:
        """What the design has written from `out` on."""
        return np.frombuffer(self.env.checker.written, dtype, count, self.out)

    def expect(self, dtype: DTypeLike, values: ArrayLike, what: str) -> None:
        """Check what the design has written from `out` on against values known beforehand."""
        expected = np.asarray(values)
        actual = self.stored(dtype, expected.size).reshape(expected.shape)
        self.env.scoreboard.compare(expected, actual, what)

    async def host_write(self, address: int, image: bytes, strobe: int = 15) -> None:
        """Store words through the host's window."""
        await self.env.host.send(
            {"write": 1, "addr": address + 4 * i, "wdata": word, "strobe": strobe}
            for i, word in enumerate(words(image, 4))
        )

    async def host_read(self, address: int) -> int:
        """Load a word through the host's window."""
        await self.env.host.send([{"write": 0, "addr": address, "wdata": 1, "strobe": 15}])
        await self.env.cycles(1)
        return self.env.host_rdata

    async def host_wait(self) -> None:
        """Poll until the host's job has finished."""
        while await self.host_read(isa.HOST_CONTROL):
            pass
