"""Each count of a job and of an instruction, run in full, up to its largest value."""

from dataclasses import replace

from dovela.nnu import isa
from dovela.nnu.assembly import assemble
from dovela.nnu.isa import NnuJob
from dovela.window import Tap, Taps, Window
from dovela_verif.benches.nnu.fields import COUNTS, INSTRUCTION_FIELDS, JOB_FIELDS
from dovela_verif.benches.nnu.stimulus import RandomSequence
from dovela_verif.uvm.limits import count_values
from dovela_verif.uvm.record_fields import with_fields

LOAD = "mac data=a weight=memory"
# These use no port, so Python sleeps through them.
TURN = "mac data=rotate weight=memory"
STORE = "to=data step.size=word"
LANES = 4


class CountLimits(RandomSequence):
    targets = ("base",)
    stalls = False
    nightly_seeds = 1
    cost = 10.0

    def counting(self, field: str, value: int) -> tuple[dict[str, int], list[str]]:
        """Other fields of the job, and a program, whose results depend on the whole count."""
        match field.split(".")[0]:
            case "taps":
                return {}, [f"{LOAD} repeats={value + 2} {STORE}"]
            case "count":
                return {}, [LOAD, f"{TURN} repeats=0 {STORE}"]
            case "repeats":
                return {}, [LOAD, f"{TURN} repeats={value} {STORE}"]
            case "passes":
                return {}, [LOAD, f"{TURN} loop=1", f"none {STORE}"]
            case "loop":
                return {"passes": 2}, [
                    *[LOAD] * (value - 1),
                    f"{LOAD} loop={value}",
                    f"none {STORE}",
                ]
            case "length":
                return {"points.columns": 2}, [*[LOAD] * (value - 1), f"{LOAD} {STORE}"]
            case "total_lanes":
                # The longest chunks use up the lanes soonest.
                lanes = JOB_FIELDS["chunk_lanes"][-1]
                fields = {"chunk_lanes": lanes, "points.chunks": value // lanes + 2, "wide": True}
                return fields | {"out.c_stride": self.geometry.units}, ["add data=a to=data"]
        return {}, [f"add data=a {STORE}"]

    async def body(self) -> None:
        await self.scramble()
        for field in COUNTS:
            for value in count_values((JOB_FIELDS | INSTRUCTION_FIELDS)[field]):
                await self.count(field, value)

    async def count(self, field: str, value: int) -> None:
        fields, lines = self.counting(field, value)
        pin = {field: value} if field in JOB_FIELDS else {}
        job = with_fields(self.open_job(), fields | pin)
        work = self.work(job, assemble("\n".join(lines)))
        await self.issue(await self.place([work], self.between(0, isa.PROGRAM_DEPTH - 1)))

    def open_job(self) -> NnuJob:
        """A job of one point, in which a point too many would be stored too."""
        half, stride = self.env.size // 2, 4 * LANES
        window = Window(bottom=half, width=half, c_stride=stride, y_stride=stride, x_stride=stride)
        return NnuJob(
            a=replace(window, base=self.between(0, half // 2)),
            out=replace(window, base=half + self.between(0, half // 2)),
            taps=Taps(Tap(1, 3), Tap(1, 5)),
            chunk_lanes=LANES,
            total_lanes=JOB_FIELDS["total_lanes"][-1],
        )
