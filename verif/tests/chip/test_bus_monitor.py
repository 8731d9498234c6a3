"""The monitor at the chip's pins sees what the memory does, and nothing else."""

import textwrap

from dovela_tools.cli import main

SEQUENCE = """
    from dovela.commands import Status
    from dovela_verif.benches.chip.memory import CHANNELS, Bus, Response
    from dovela_verif.benches.chip.sequence import ChipSequence


    class Watched(ChipSequence):
        measured = ()

        async def seen(self, faults=(), **settings):
            script = self.mixture()
            script.transfer_out(bursts=4)
            request = self.request(script, bus=Bus(**settings), faults=faults)
            return (await self.run(request)).observation

        async def body(self):
            usual = await self.seen()
            assert (usual.latencies, usual.errors) == ((32, 32), [])
            prompt = await self.seen(latency=1)
            assert set(prompt.stalled) <= {"ar"}, prompt
            assert (await self.seen(latency=5)).latencies == (5, 5)
            soonest, latest = (await self.seen(jitter=20)).latencies
            assert 32 <= soonest < latest < 52
            for slow in CHANNELS:
                seen = await self.seen(latency=1, stalls=[0.9 * (c == slow) for c in CHANNELS])
                # Slow data also holds up addresses, since the memory takes only eight.
                assert slow in seen.stalled and set(seen.stalled) <= {slow, "ar", "aw"}, seen
            for way in ("read", "write"):
                for response in Response:
                    bad = {f"bad_{way}": 1, "response": response}
                    assert (await self.seen([Status.BUS_ERROR], **bad)).errors == [(way, response)]
"""


def test_latency_stalls_and_errors_are_seen_at_the_pins(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "watched.py").write_text(textwrap.dedent(SEQUENCE))
    words = ["--bench=chip", "--test=watched", "--sim=verilator", "--seed=1"]
    assert main(["regress", *words, f"--sequences={tmp_path}/mine", f"--build={tmp_path}"]) == 0
