"""What Dovela 0.1.0 wrote opens whole. Only the paths in `version_1/` were edited."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from dovela.config import load_config
from dovela_verif.regression.testplan import read_plan
from dovela_verif.report.record import read_record
from dovela_verif.report.waivers import read_waivers

STORED = Path(__file__).with_name("version_1")


@pytest.fixture
def stored(invented):
    shutil.unpack_archive(STORED / "results.tar.xz", invented.root, filter="data")
    return invented.root


@pytest.mark.parametrize(
    ("folders", "report"), [(["results"], "report.json"), (["shard1", "shard2"], "merged.json")]
)
def test_results_and_shards_give_the_report_that_they_gave(invented, stored, folders, report):
    then = json.loads((STORED / report).read_text())
    now = invented.report(*(stored / name for name in folders), f"--baseline={STORED / report}")
    for key in ("passed", "gated", "seeds", "rtl", "tests", "results", "holes"):
        assert now[key] == then[key]
    assert {kind: one for kind, one in now["coverage"].items() if one["total"]} == then["coverage"]
    assert "No test, requirement or hole" in (invented.build / "report/index.html").read_text()


def test_shards_without_a_plan_never_claim_to_be_a_full_regression(invented, stored, capsys):
    for file in stored.glob("shard?/regression.json"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"complete": True}))
    assert invented.report(stored / "shard1", stored / "shard2")["gated"]
    printed = capsys.readouterr().out
    assert "do not record their plan" in printed and "A full regression" not in printed


def test_a_full_regression_is_judged_by_the_terms_of_its_release(invented):
    invented.plan[0].requirements = [
        name for name in invented.plan[0].requirements if name[0] != "C"
    ]
    invented.rename("stream")
    invented.miss("toggle", range(1, 6))
    invented.waive(kind="fsm", where="*", reason="It was written for later RTL.")
    assert len(invented.report()["problems"]) == 5
    invented.origin = None
    record = invented.report()
    assert record["passed"] and record["gated"]
    invented.miss("toggle", [6])
    assert not invented.report()["passed"]


def test_a_report_keeps_every_field_and_gains_none():
    record = read_record(STORED / "report.json")
    assert json.loads(msgspec.json.encode(record)) == json.loads(
        (STORED / "report.json").read_text()
    )


def test_a_plan_waivers_and_a_configuration_keep_every_value():
    def tables(name):
        return msgspec.toml.decode((STORED / name).read_bytes())

    sequences = ["every_level", "full_rate", "random_traffic", "reset_when_full"]
    pairs = [
        *zip(
            tables("testplan.toml")["point"],
            read_plan(STORED / "testplan.toml", sequences).point,
            strict=True,
        ),
        *zip(tables("waivers.toml")["waiver"], read_waivers(STORED), strict=True),
        (tables("config.toml"), load_config(STORED / "config.toml")),
    ]
    for written, read in pairs:
        assert written and {key: getattr(read, key) for key in written} == written
