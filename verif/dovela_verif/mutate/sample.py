"""One `make mutate`: where a sample's results are kept, and the order of its steps."""

import hashlib
import itertools
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dovela.errors import Refusal
from dovela_verif import discovery
from dovela_verif.file_list import OWN
from dovela_verif.mutate.arguments import FILE, argued, read_arguments
from dovela_verif.mutate.campaign import Campaign, load_progress
from dovela_verif.mutate.designs import designs_of
from dovela_verif.mutate.draw import draw, written
from dovela_verif.mutate.equivalence import Prover
from dovela_verif.mutate.faults import PlantedFault
from dovela_verif.mutate.results import MUTATION, MutantResult, Mutation
from dovela_verif.mutate.schema import Schema
from dovela_verif.mutate.trials import Trials
from dovela_verif.paths import RTL
from dovela_verif.records import save
from dovela_verif.regression.plan import Plan
from dovela_verif.regression.resume import fingerprint
from dovela_verif.regression.selection import Selection, select
from dovela_verif.sim import sources


@dataclass(frozen=True)
class SampleRequest:
    """Everything but the seed that decides a sample, and how far its survivors are pursued."""

    count: int
    only: str
    bench: str
    budget: float
    rtl: Path
    benches: tuple[Path, ...] = ()
    faults: Path | None = None
    """A file of written faults. They share the sample's builds, and stay out of its score."""

    def selection(self, seed: int) -> Selection:
        """The tests that the mutants may meet."""
        return Selection(seed, bench=self.bench, rtl=self.rtl, benches=self.benches)


def run_sample(
    request: SampleRequest,
    plan: Plan,
    seed: int | None,
    shard: tuple[int, int],
    build: Path,
    jobs: int,
) -> tuple[Mutation, list[MutantResult]]:
    """Decide this shard's mutants, and return the drawn and the written ones that are decided.

    `plan` is that of the request, with any seed.
    """
    arguments = read_arguments()
    for bench in plan.own:
        own = read_arguments(discovery.bench_folders()[bench] / FILE.name)
        arguments += [one for one in own if one.file.startswith(f"{OWN}{bench}/")]
    hdl = plan.design(request.rtl)
    digest = fingerprint(request.selection(0)), sources.digest(hdl)
    faults = request.faults.read_bytes() if request.faults and request.faults.is_file() else b""
    inputs = repr((digest, request.count, request.only, request.bench, faults))
    samples = build / "mutate" / hashlib.sha256(inputs.encode()).hexdigest()[:12]
    if seed is None:
        last = max(samples.glob("[0-9]*"), key=lambda path: path.stat().st_mtime, default=None)
        seed = int(last.name) if last else secrets.randbelow(10**9)
    folder = samples / str(seed)

    with tempfile.TemporaryDirectory(prefix="dovela-mutants-") as scratch:
        # A sample takes long enough for the checkout to change under it.
        sources.write(hdl, Path(scratch))
        rtl = Path(scratch) / "rtl"
        seeded = select(request.selection(seed))
        if seeded.own_rtl != plan.own_rtl:
            raise Refusal("the RTL changed while it was being read: try again")
        designs = designs_of((run for run in seeded.runs if not run.skip), rtl)
        files = {n: text for n, text in hdl.items() if n.startswith("rtl/") and n.endswith(".sv")}
        files |= {n: text for one in designs for n, text in one.hdl.items() if n.startswith(OWN)}
        given = written(request.faults, files, designs) if request.faults else []
        drawn = draw(files, designs, seed, request.count, request.only)
        sample = drawn + given
        mine = sample[shard[0] - 1 :: shard[1]]
        todo = [fault for fault in mine if load_progress(fault, folder).is_open(request.budget)]
        print(
            f"{len(todo)} of {len(mine)} mutants to run with SEED={seed}, in {folder}", flush=True
        )
        done = itertools.count(len(mine) - len(todo) + 1)

        def show(one: MutantResult) -> None:
            place = f"[{next(done):{len(str(len(mine)))}}/{len(mine)}]"
            print(f"{place} {one.status:10} {one.name}  ({one.seconds} s)", flush=True)

        schema = Schema(sample)
        trials, prover = Trials(designs, schema, folder / "clean"), Prover(list(designs), rtl)
        campaign = Campaign(list(designs), schema, trials, prover, folder, request.budget, show)
        campaign.run(todo, jobs)

    def decided(faults: list[PlantedFault]) -> list[MutantResult]:
        found = (load_progress(fault, folder) for fault in faults)
        return [argued(progress.result, arguments) for progress in found if progress.is_decided]

    mutants = decided(drawn)
    mutation = Mutation(rtl=sources.digest(hdl), seed=seed, planned=len(drawn), mutants=mutants)
    # Only a sample of the whole design speaks for it in the report.
    if drawn and request.only == "*" and plan.complete and request.rtl == RTL:
        with FileLock(build / "mutate" / "lock"):
            save(mutation, build / MUTATION)
    return mutation, decided(given)
