"""After a reset, and once the last sum is out, the cells stop and no memory is used."""

from dovela_verif.benches.systolic.sequence import SystolicSequence
from dovela_verif.uvm.rest import check_rest

ACCUMULATOR = "u_unit.g_column[1].u_accumulator"
MEMORIES = (
    f"{ACCUMULATOR}.u_totals",
    "u_unit.u_fetcher.u_tiles",
    "u_unit.u_sum_fifo.g_column[1].u_sums",
)
REGISTERS = (
    "u_unit.values_q",
    "u_unit.u_array.g_row[1].g_cell[1].u_cell.partial_sum_o",
    f"{ACCUMULATOR}.add_addr_q",
    f"{ACCUMULATOR}.old_total_q",
    f"{ACCUMULATOR}.written_q",
)
ENABLES = (
    "u_unit.enable_q",
    *(f"{ram}.{port}_i" for ram in MEMORIES for port in ("read", "write")),
)


class ArrayAtRest(SystolicSequence):
    targets = ("wide",)
    stalls = False
    nightly_seeds = 1

    async def body(self) -> None:
        env = self.env
        await env.cycles(2)
        await check_rest(env, env.clocks, enables=ENABLES)
        for length in (1, 2, env.depth):
            await self.play([self.tile()], self.one_pass(length))
            await env.drain()
            await check_rest(env, env.clocks, REGISTERS, ENABLES)
        await self.feed(self.vector(last=True) for _ in range(env.depth))
