"""Which runs a request selects, and how mistakes in requests and in users' files are refused."""

import codecs
from dataclasses import replace

import pytest

from dovela.errors import Refusal
from dovela_tools.cli import main
from dovela_verif.bench import Tier
from dovela_verif.regression.selection import Selection, select
from dovela_verif.regression.testplan import read_plan

PLAN = '[[point]]\nname = "a"\ndescription = "größer"\ntests = ["rand*"]\nrequirements = ["W1"]\n'


def runs(**choices):
    return select(Selection(seed=10, bench="stream", **choices)).runs


def test_tiers_nest():
    smoke, regress, nightly = ({run.id for run in runs(tier=Tier(tier))} for tier in range(3))
    assert smoke == {f"stream/random_traffic/shallow-{sim}-10" for sim in ("icarus", "verilator")}
    assert smoke < regress < nightly


def test_shards_share_out_every_run_once():
    shards = [[run.id for run in runs(iterations=3, shard=(i, 4))] for i in (1, 2, 3, 4)]
    assert sorted(sum(shards, [])) == sorted(run.id for run in runs(iterations=3))
    assert max(map(len, shards)) - min(map(len, shards)) <= 1


def test_a_users_configuration_gets_the_tests_of_base_and_those_for_any_size(tmp_path):
    (tmp_path / "mine.toml").write_text("nnu_units = 16")
    base = Selection(seed=1, bench="chip", config="base")
    own = select(replace(base, config_file=tmp_path / "mine.toml")).runs
    drawn = select(replace(base, config="drawn")).runs
    assert sorted(run.test for run in own) == sorted({r.test for r in select(base).runs + drawn})
    assert "contention" in {run.test for run in own}
    assert {(run.target.name, run.target.config.nnu_units) for run in own} == {("mine", 16)}
    assert all(f"{tmp_path}/mine.toml" in run.replay for run in own)


def test_a_case_that_cannot_run_is_skipped_with_its_reason(sequence, simulate):
    cases = "cases = classmethod(lambda cls, zoo: [Case('kws', skip='' if zoo else 'no zoo')])"
    result = simulate(sequence("pass", cases))
    assert (result.status, result.case, result.message) == ("skipped", "kws", "no zoo")


def test_a_network_that_lacks_a_file_is_listed_as_skipped(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "model.tflite").touch()
    (run,) = select(Selection(seed=1, bench="chip", test="zoo.mine", zoo=tmp_path)).runs
    assert "expected.npy" in run.skip


def test_every_replay_command_selects_exactly_its_run(sequence, tmp_path, monkeypatch):
    cases = "tier = 2; cases = classmethod(lambda cls, zoo: [Case(), Case('a'), Case('ab')])"
    mine = {"sequences": (sequence("pass", cases),)}
    for run in runs(tier=Tier.NIGHTLY, iterations=1, **mine):
        again = runs(test=run.test, target=run.target.name, sim=run.simulator, **mine)
        assert run.id in [other.id for other in again]
        assert len(again) == (3 if run.test == "mine" else 1)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--bench=streem", "BENCH=streem matches nothing"),
        ("--sim=vcs", "SIM=vcs matches nothing. The choices are: icarus, verilator"),
        ("--target=huge", "TARGET=huge matches nothing"),
        ("--config=huge", "CONFIG=huge matches nothing"),
        ("--shard=5/4", "'5' is not a whole number from 1 to 4"),
        ("--shard=2", "not of the form I/N"),
        ("--seed=-1", "--seed"),
        ("--iterations=0", "--iterations"),
        ("--iterations=99999999", "from 1 to 10000"),
        ("--zoo=nowhere", "ZOO=nowhere is not a folder"),
        ("--sequences=nowhere", "nowhere is not a folder with sequence files"),
        ("--benches=nowhere", "nowhere holds no bench"),
    ],
)
def test_a_bad_option_is_refused_in_one_line(capsys, option, cause):
    assert main(["list", "--bench=stream", option]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_path_may_start_with_a_tilde(tmp_path, monkeypatch):
    (tmp_path / "zoo").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    assert main(["list", "--bench=stream", "--zoo=~/zoo"]) == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("pass", "pass pass", r"mine.py:10: invalid syntax"),
        ("import cocotb", "import cocotbb", r"mine.py:1: ModuleNotFoundError"),
        ("async def", "def", r"mine.py: Mine needs an `async def body"),
        ("def body", "def bodi", r"mine.py: Mine needs an `async def body"),
        ("Mine(FifoSequence)", "Mine", r"mine.py: it must define one Sequence class"),
        ("benches.stream.env import", "uvm import Sequence as", r"mine.py: extend a bench's own"),
        ("cost = 1", "targets = ['skidd']", r"mine.py: targets=skidd matches nothing"),
        ("cost = 1", "simulators = 'vcs'", r"mine.py: simulators=vcs matches nothing"),
        ("cost = 1", "simulators = ()", r"mine.py: none of its targets runs under"),
        ("cost = 1", "target = 'skid'", r"mine.py: nothing reads `target`: write `targets`"),
        ("cost = 1", "stall = False", r"mine.py: nothing reads `stall`: write `stalls`"),
        ("cost = 1", "tier = 'smoke'", r"mine.py.*'smoke' is not a valid Tier"),
    ],
)
def test_a_mistake_in_a_sequence_file_names_file_and_cause(sequence, old, new, cause):
    file = sequence("pass", "cost = 1") / "mine.py"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(Refusal, match=cause):
        runs(sequences=(file.parent,))


def test_a_users_sequence_may_not_hide_a_built_in_one(sequence):
    with pytest.raises(Refusal, match="my sequences/full_rate.py: bench 'stream' already has"):
        runs(sequences=(sequence("pass", name="full_rate"),))


def as_windows_saves(text):
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()


def test_a_sequence_with_crlf_and_a_byte_order_mark_runs(sequence, simulate):
    file = sequence("await self.push(range(10))") / "mine.py"
    file.write_bytes(as_windows_saves(file.read_text()))
    result = simulate(file.parent)
    assert (result.status, result.comparisons) == ("passed", 10)


def test_a_plan_with_crlf_and_a_byte_order_mark_reads_the_same(tmp_path):
    (tmp_path / "clean").write_text(PLAN, encoding="utf-8")
    (tmp_path / "saved").write_bytes(as_windows_saves(PLAN))
    assert read_plan(tmp_path / "saved", ["random"]) == read_plan(tmp_path / "clean", ["random"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAN.replace("rand*", "randon").encode(), "names the test 'randon'"),
        (PLAN.replace("requirements", "requires").encode(), "unknown field `requires`"),
        (PLAN.replace('"W1"', '"W1, W2"').encode(), r"point\[0\].requirements"),
        (PLAN.replace('"a"', "a").encode(), "line 2"),
        (PLAN.encode() * 2, "two points are named 'a'"),
        (PLAN.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_mistake_in_a_plan_names_file_and_cause(tmp_path, content, cause):
    (tmp_path / "testplan.toml").write_bytes(content)
    with pytest.raises(Refusal, match=f"testplan.toml: .*{cause}"):
        read_plan(tmp_path / "testplan.toml", ["random"])
