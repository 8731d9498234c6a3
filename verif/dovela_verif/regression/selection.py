"""From what the user asked for to a list of runs. A filter that matches nothing is refused."""

import argparse
import math
import secrets
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from dovela.config import Config, load_config
from dovela.errors import Refusal
from dovela_verif import discovery
from dovela_verif.bench import SIMULATORS, Bench, Case, CodeCoverage, Target, Tier
from dovela_verif.paths import CHECKOUT, RTL
from dovela_verif.regression.options import DEFAULT_ZOO
from dovela_verif.regression.plan import Plan
from dovela_verif.regression.shards import deal
from dovela_verif.regression.testplan import read_plan
from dovela_verif.run import Run, Verbosity
from dovela_verif.uvm import Sequence

_DRAWS = 2
"""Seeds of a target that draws its configuration. Each needs a build of its own."""


@dataclass(frozen=True)
class Selection:
    """The variables of `make regress`. Each filter is a comma-separated list of patterns."""

    seed: int
    tier: Tier = Tier.REGRESS
    bench: str = ""
    test: str = ""
    target: str = ""
    sim: str = ""
    config: str = ""
    iterations: int | None = None
    waves: bool = False
    verbosity: Verbosity = Verbosity.MEDIUM
    shard: tuple[int, int] = (1, 1)
    zoo: Path | None = None
    sequences: tuple[Path, ...] = ()
    benches: tuple[Path, ...] = ()
    rtl: Path = RTL
    config_file: Path | None = None
    """A user's configuration, which takes the place of the selected ones."""


def selection_from(arguments: argparse.Namespace) -> Selection:
    """The selection that the options of `options.add_selection` describe."""
    if arguments.zoo and not arguments.zoo.is_dir():
        raise Refusal(f"ZOO={arguments.zoo} is not a folder")
    zoo = arguments.zoo or DEFAULT_ZOO
    same = ("bench", "test", "target", "sim", "iterations", "waves", "shard", "rtl")
    own_config = arguments.config.lower().endswith(".toml")
    return Selection(
        config="base" if own_config else arguments.config,
        config_file=Path(arguments.config).expanduser().resolve() if own_config else None,
        seed=secrets.randbelow(10**9) if arguments.seed is None else arguments.seed,
        tier=Tier[arguments.tier.upper()],
        verbosity=Verbosity[arguments.verbosity.upper()],
        zoo=zoo.resolve() if zoo.is_dir() else None,
        **{name: getattr(arguments, name) for name in (*same, "sequences", "benches")},
    )


def select(selection: Selection) -> Plan:
    """Import the chosen benches and list their runs."""
    discovery.add_bench_folders(selection.benches)
    folders = discovery.bench_folders()
    benches = _benches(selection, folders)
    _choose("SIM", selection.sim, SIMULATORS)
    user_files = _user_sequences(selection.sequences)
    plan = Plan()
    tests: set[str] = set()
    targets: list[Target] = []
    for name, bench in benches.items():
        files = discovery.sequence_files(folders[name] / "sequences")
        files += [file for file, owner in user_files.items() if owner == name and file not in files]
        stems = [file.stem for file in files]
        for file in reversed(files):
            if stems.count(file.stem) > 1:
                raise Refusal(f"{file}: bench '{name}' already has a sequence of this name")
        test_plan = read_plan(folders[name] / "testplan.toml", stems)
        targets += bench.targets
        for file in files:
            sequence = discovery.load_sequence(file)
            for case in _cases(file, sequence, bench, selection.zoo):
                tests |= {file.stem, f"{file.stem}.{case.name}".rstrip(".")}
                plan.runs += _runs(selection, name, bench, file, sequence, case)
        plan.add_bench(folders[name], bench, test_plan)
    if plan.is_own and selection.rtl != RTL:
        raise Refusal("RTL= stands in for Dovela's RTL, and these benches name their own")
    # A bench with RTL of its own answers for all of it, whichever other benches run.
    filters = (selection.test, selection.target, selection.sim, selection.config)
    narrowed = any(filters) or (selection.bench and not plan.is_own)
    plan.complete = selection.tier > Tier.SMOKE and not narrowed
    _choose("TEST", selection.test, tests)
    _choose("TARGET", selection.target, {target.name for target in targets})
    _choose("CONFIG", selection.config, {_config_name(target) for target in targets} - {""})
    if not plan.runs:
        raise Refusal("no run fits all these filters at once: `make list` shows what there is")
    if selection.config_file:
        own = load_config(selection.config_file)
        plan.runs = [
            replace(run, target=replace(run.target, name=own.name, config=own))
            if run.target.config
            else run
            for run in plan.runs
        ]
    plan.all_runs, plan.runs = plan.runs, deal(plan.runs, *selection.shard)
    return plan


def _benches(selection: Selection, folders: Mapping[str, Path]) -> dict[str, Bench]:
    """Unless BENCH names them, Dovela's benches stay out if the user's all have their own RTL."""
    names = _choose("BENCH", selection.bench, folders)
    users = {n: discovery.load_bench(n) for n in names if folders[n].parent in selection.benches}
    if users and not selection.bench and all(bench.rtl for bench in users.values()):
        return users
    return {name: users.get(name) or discovery.load_bench(name) for name in names}


def _matches(patterns: str, *names: str) -> bool:
    return any(fnmatchcase(n, p.strip()) for p in (patterns or "*").split(",") for n in names)


def _choose(variable: str, patterns: str, names: Collection[str]) -> list[str]:
    for pattern in patterns.split(",") if patterns else ():
        if not _matches(pattern, *names):
            known = ", ".join(sorted(names)) or "none in the selected benches"
            raise Refusal(f"{variable}={pattern} matches nothing. The choices are: {known}")
    return [name for name in names if _matches(patterns, name)]


def _user_sequences(folders: Iterable[Path]) -> dict[Path, str]:
    owners: dict[Path, str] = {}
    for folder in folders:
        files = discovery.sequence_files(folder)
        if not files:
            raise Refusal(f"{folder} is not a folder with sequence files in it")
        owners |= {file: discovery.bench_of(file) for file in files}
    return owners


def _cases(file: Path, sequence: type[Sequence], bench: Bench, zoo: Path | None) -> list[Case]:
    """A sequence's cases with every field filled in, and checked."""
    with discovery.blaming(file):
        cases = [
            replace(
                case,
                tier=Tier(sequence.tier if case.tier is None else case.tier),
                targets=_names(case.targets or sequence.targets),
                simulators=_names(case.simulators or sequence.simulators),
                cost=float(case.cost or sequence.cost),
            )
            for case in sequence.cases(zoo)
        ]
    if not cases or len({case.name for case in cases}) != len(cases):
        raise Refusal(f"{file}: cases() must give at least one case, and each a name of its own")
    for case in cases:
        _choose(f"{file}: targets", ",".join(case.targets or ()), [t.name for t in bench.targets])
        _choose(f"{file}: simulators", ",".join(case.simulators or ()), SIMULATORS)
        chosen = [t for t in bench.targets if _matches(",".join(case.targets or ()), t.name)]
        if not any(set(target.simulators) & set(case.simulators or ()) for target in chosen):
            raise Refusal(f"{file}: none of its targets runs under its simulators")
    return cases


def _names(names: Collection[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _config_name(target: Target) -> str:
    return target.config.name if isinstance(target.config, Config) else target.config or ""


def _runs(
    selection: Selection, name: str, bench: Bench, file: Path, sequence: type[Sequence], case: Case
) -> Iterator[Run]:
    """Naming a test, a target or a configuration also brings in its nightly runs."""
    assert case.tier is not None
    if case.tier > (Tier.NIGHTLY if selection.test else selection.tier):
        return
    if not _matches(selection.test, file.stem, f"{file.stem}.{case.name}"):
        return
    # What suits a configuration that is drawn at random also suits the user's.
    drawn = [target.name for target in bench.targets if target.draw and selection.config_file]
    for target in bench.targets:
        config = _config_name(target)
        names = (target.name, (selection.target and target.stands_for) or target.name, *drawn)
        named = selection.target or (selection.config and config)
        if (
            target.tier > (Tier.NIGHTLY if named else max(selection.tier, case.tier))
            or not _matches(",".join(case.targets or ()), *names)
            or not _matches(selection.target, target.name)
            or (config and not _matches(selection.config, config))
        ):
            continue
        counts = target.coverage is not CodeCoverage.NONE
        measured = counts and any(fnmatchcase(target.name, p) for p in _names(sequence.measured))
        if counts and not (measured or sequence.instrumented):
            target = target.plain
        for simulator in target.simulators:
            if _matches(selection.sim, simulator) and simulator in (case.simulators or ()):
                seeds = 1 if case.skip else _seed_count(selection, bench, sequence, simulator)
                if target.draw and not selection.iterations:
                    seeds = min(seeds, _DRAWS)
                for seed in range(selection.seed, selection.seed + seeds):
                    run = Run(
                        name,
                        replace(target, config=target.draw(seed)) if target.draw else target,
                        file,
                        simulator,
                        seed,
                        case=case.name,
                        zoo=selection.zoo,
                        waves=selection.waves,
                        verbosity=selection.verbosity,
                        timeout_seconds=sequence.timeout_seconds,
                        skip=case.skip,
                        cost=0.0 if case.skip else case.cost or 1.0,
                        measured=measured and simulator == "verilator",
                    )
                    yield replace(run, replay=replay_command(selection, run))


def _seed_count(
    selection: Selection, bench: Bench, sequence: type[Sequence], simulator: str
) -> int:
    if selection.iterations or selection.tier is not Tier.NIGHTLY:
        return selection.iterations or 1
    seeds = sequence.nightly_seeds or bench.nightly_seeds
    # Icarus is there to find X, which a few seeds do, and it is several times slower.
    return math.ceil(seeds / 10) if simulator == "icarus" else seeds


def replay_command(selection: Selection, run: Run) -> str:
    """The command that repeats one run with waves."""
    values = {
        "bench": run.bench,
        "test": run.test,
        "target": run.target.name,
        "sim": run.simulator,
        "config": selection.config_file if run.target.config else None,
        "seed": run.seed,
        "zoo": selection.zoo if run.case else None,
        "sequences": ":".join(map(str, selection.sequences)),
        "benches": ":".join(map(str, selection.benches)),
        "rtl": None if selection.rtl == RTL else selection.rtl,
    }
    given = {key: shlex.quote(str(v)) for key, v in values.items() if v not in (None, "")}
    if Path.cwd() == CHECKOUT:
        return f"make regress {' '.join(f'{k.upper()}={v}' for k, v in given.items())} WAVES=1"
    return f"dovela regress {' '.join(f'--{k} {v}' for k, v in given.items())} --waves"
