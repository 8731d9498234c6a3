"""A small invented regression that passes the whole gate, for tests to spoil in one way each."""

import datetime
import gzip
import json
import shutil

import pytest

from dovela_tools import cli
from dovela_verif.formal.results import FORMAL, Formal, ProofResult
from dovela_verif.mutate.results import MUTATION, MutantResult, Mutation
from dovela_verif.records import save
from dovela_verif.regression.record import SOURCES, Origin, Regression
from dovela_verif.regression.testplan import PlanPoint
from dovela_verif.report.trace import patents
from dovela_verif.sim import results
from dovela_verif.sim.results import RunResult

IDS = [one.id for patent in patents() for one in patent.requirement]
LINES = 100
HOSTILE = "<img src=x onerror=\"document.title='run'\"> | `a` & \x1b[0m </script> expected 3"


class Invented:
    """Two runs, each of which covers half of a module of LINES lines."""

    def __init__(self, root):
        self.root, self.build = root, root / "build"
        self.name = "toy"
        self.bench = root / "benches" / "toy"
        self.bench.mkdir(parents=True)
        text = "".join(f"always_ff @(posedge clk_i) if (a{n} < b) x <= 1;\n" for n in range(LINES))
        self.sources = {"rtl/systolic/systolic_cell.sv": text}
        self.plan = [PlanPoint("all", "It works.", ["first", "second"], IDS.copy(), ["g.*"])]
        self.runs, self.code, self.complete = {}, {}, True
        self.edited, self.tier, self.logs = False, "regress", {}
        self.origin = Origin(started=datetime.datetime(2026, 1, 1, tzinfo=datetime.UTC))
        self.add("first", {"g.a": {"0": 9, "1": 0}, "g.b": {"x": 5}, "g.a,b": {"0,x": 5, "1,x": 0}})
        self.add(
            "second", {"g.a": {"0": 1, "1": 2}, "g.b": {"x": 2}, "g.a,b": {"0,x": 0, "1,x": 2}}
        )
        for half, name in enumerate(self.runs):
            for line in range(1, LINES + 1):
                for kind, point in (("line", "block"), ("branch", "if"), ("toggle", "x[0]:0->1")):
                    self.code[name][kind, line, point] = int(line % 2 == half)

    def add(self, name, functional=None, status="passed", **fields):
        self.runs[name] = RunResult(
            id=f"toy/{name}/tiny-verilator-7",
            bench="toy",
            target="tiny",
            sequence=name,
            case="",
            simulator="verilator",
            seed=7,
            status=status,
            replay=f"make regress TEST={name} SEED=7",
            functional=functional or {},
            **fields,
        )
        self.code[name] = {}

    def rename(self, bench):
        """Make these the results of another bench."""
        self.name = bench
        for run in self.runs.values():
            run.bench = bench

    def miss(self, kind, lines):
        for points in self.code.values():
            points.update({key: 0 for key in points if key[0] == kind and key[1] in lines})

    def waive(self, **fields):
        rows = ["version = 1", "[[waiver]]", *(f"{k} = {json.dumps(v)}" for k, v in fields.items())]
        (self.bench / "waivers.toml").write_text("\n".join(rows))

    def save(self, name="results", only=None, shard=(1, 1)):
        folder, chosen = self.root / name, only or list(self.runs)
        for file, text in self.sources.items():
            (folder / SOURCES / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / SOURCES / file).write_text(text)
        planned = [self.runs[run].id for run in (chosen if shard == (1, 1) else self.runs)]
        regression = Regression(
            seed=7,
            tier=self.tier,
            complete=self.complete,
            shard=shard,
            runs=[self.runs[run].id for run in chosen],
            plans={self.name: self.plan},
            bench_folders={self.name: str(self.bench)},
            rtl="rtl",
            plan=str(planned),
            all_runs=planned,
            edited=self.edited,
            origin=self.origin,
        )
        save(regression, folder / "regression.json")
        for run in chosen:
            place = folder / self.runs[run].id
            place.mkdir(parents=True, exist_ok=True)
            save(self.runs[run], place / "result.json")
            for file, text in self.logs.get(run, {}).items():
                (place / file).write_text(text)
            rows = ["# SystemC::Coverage-3"]
            for (kind, line, point), hits in self.code[run].items():
                fields = {"f": next(iter(self.sources)), "l": line, "n": 3, "t": kind, "o": point}
                key = "".join(
                    f"\x01{k}\x02{v}" for k, v in (fields | {"S": line, "h": run}).items()
                )
                rows.append(f"C '{key}' {hits}")
            (place / results.CODE_COVERAGE).write_bytes(gzip.compress("\n".join(rows).encode()))
        return folder

    def command(self, name, *words):
        return cli.main([name, f"--build={self.build}", *map(str, words or [self.save()])])

    def report(self, *words):
        """`report.json`, after checking that the exit status agrees with it."""
        status = self.command("report", *words)
        record = json.loads((self.build / "report" / "report.json").read_text())
        assert status == (0 if record["passed"] else 1)
        return record

    def keep(self, name):
        """Report on the results as they are, keep that report, and move on to the next day."""
        self.report()
        self.origin.started += datetime.timedelta(days=1)
        return shutil.copytree(self.build / "report", self.root / name)

    def trouble(self):
        """Two merged shards with some of everything that a report shows, and two baselines."""
        file = next(iter(self.sources))
        self.add("third")
        earlier = [self.keep("monday"), self.keep("tuesday")]
        self.sources[file] += "// edited\n"
        self.sources["rtl/common/pair.sv"] = "module one;\nendmodule\nmodule two;\nendmodule\n"
        self.origin.commit, self.origin.changed = "c0ffee" * 6 + "1234", [file]
        self.origin.variables, self.origin.substituted = {"RTL": "/patched/<b>"}, [file]
        self.miss("branch", [5])
        self.miss("line", [60])
        self.waive(kind="line", where="*", reason="<i>dead</i>")
        self.runs["second"].functional["g.a,b"]["1,x"] = 0
        wide = {f"a_bin_with_a_long_name_{n}": 10**n for n in range(12)}
        self.runs["first"].functional["h.wide"] = wide
        self.add("third", status="failed", message=HOSTILE, signature="expected #")
        message = f"systolic_cell.sv:7: {'long.' * 60}expected 4"
        self.add("fourth", status="failed", message=message, signature="expected #")
        self.add("kws", status="skipped", message="no zoo")
        self.plan[0].tests.append("kws")
        self.logs["third"] = {"sim.log": f"begun\n{HOSTILE}", "transactions.log": "12 in 0x5a"}
        self.shards = [
            self.save("one", ["first", "third", "kws"], (1, 2)),
            self.save("two", ["second", "fourth"], (2, 2)),
        ]
        rtl = self.report(*self.shards)["rtl"]
        mutant = MutantResult(
            name="m", file=file, line=9, source="a8 < b", change="< to <=", status="survived"
        )
        save(Mutation(rtl=rtl, seed=1, planned=1, mutants=[mutant]), self.build / MUTATION)
        proof = ProofResult(name="fifo", description="Nothing is lost.", status="proved")
        save(Formal(rtl="other", proofs=[proof]), self.build / FORMAL)
        self.report(*self.shards, f"--baseline={earlier[1]}:{earlier[0]}")
        return self.build / "report"


@pytest.fixture
def invented(tmp_path):
    return Invented(tmp_path)


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """The folder of a report that tests only read."""
    return Invented(tmp_path_factory.mktemp("troubled")).trouble()
