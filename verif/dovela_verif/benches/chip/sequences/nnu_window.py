"""The host stores a program, weights and data, runs a job on them and reads the result.

Before that, an abort must stop a job that waits for the weight stream, which only a run supplies.
"""

from dataclasses import replace

import numpy as np

from dovela.generate.registers import Register
from dovela.nnu import images, isa, jobs, programs
from dovela.nnu.isa import Geometry, LoadTarget, WeightSource
from dovela.nnu.model import Nnu
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence

SOURCE, RESULT = 0x100, 0x400
ROWS = 8


class NnuWindow(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    cost = 3

    async def body(self) -> None:
        host, scoreboard, geometry = (
            self.env.host,
            self.env.scoreboard,
            Geometry.of(self.env.config),
        )
        golden, row = Nnu(geometry, np.zeros(2 * RESULT, np.uint8)), geometry.row_bytes
        byte, step = programs.Operand(np.int8), programs.output_step(np.int8, shift=9)
        program = programs.rotating_product(ROWS, byte, byte, step, WeightSource.MEMORY)
        job = jobs.elementwise_job(geometry, row, a=(SOURCE, 1), out=(RESULT, 1))
        job = replace(job, length=len(program))
        golden.data[SOURCE:][:row] = self.rng.integers(0, 256, row)
        golden.weights[:ROWS] = self.rng.integers(0, 256, (ROWS, row))
        golden.load(LoadTarget.PROGRAM, 0, images.encode_program(program))
        contents = {
            isa.HOST_PROGRAM: images.encode_program(program),
            isa.HOST_WEIGHTS: golden.weights[:ROWS].tobytes(),
            isa.HOST_DATA + SOURCE: golden.data[SOURCE:][:row].tobytes(),
            isa.HOST_JOB: job.to_int().to_bytes(-(-job.bits() // 32) * 4, "little"),
        }
        await self.run_well()
        await self.stop_a_starved_job(contents[isa.HOST_JOB])
        for address, data in contents.items():
            await host.write_bytes(Register.NNU + address, data)
            # Bytes that a strobe leaves out must stay.
            await host.write(Register.NNU + address, data[1] << 8 | 0xA5A5_00A5, strobe=0b0010)
            word = int.from_bytes(data[:4], "little")
            await host.write(Register.NNU + address, word ^ 0xFF00, strobe=0b1101)
            back = await host.read_bytes(Register.NNU + address, min(len(data), 64))
            scoreboard.compare(data[:64], back, f"the window at {address:#x}")
        await host.write(Register.NNU + isa.HOST_CONTROL, 1)
        for _ in range(ROWS + row):
            if not await host.read(Register.NNU + isa.HOST_CONTROL):
                break
        golden.run(job)
        result = await host.read_bytes(Register.NNU + isa.HOST_DATA + RESULT, row)
        scoreboard.compare(golden.data[RESULT:][:row], result, "the result")
        await self.run_well()

    async def stop_a_starved_job(self, job: bytes) -> None:
        host, compare = self.env.host, self.env.scoreboard.compare
        starved = isa.NnuInstruction(isa.NnuOp.MAC, weight=WeightSource.STREAM)
        await host.write_bytes(
            Register.NNU + isa.HOST_PROGRAM, images.encode_program((starved,) * 2)
        )
        await host.write_bytes(Register.NNU + isa.HOST_JOB, job)
        await host.write(Register.INTERRUPT, 1)
        await host.write(Register.NNU + isa.HOST_CONTROL, 1)
        await self.env.cycles(200)
        compare(1, await host.read(Register.NNU + isa.HOST_CONTROL), "a job without its weights")
        await self.env.abort()
        compare(0, await host.read(Register.NNU + isa.HOST_CONTROL), "that job after an abort")
        compare(0, await host.read(Register.INTERRUPT), "the interrupt after that abort")
