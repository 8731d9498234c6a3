"""Each rule of the gate fails a regression that breaks it alone."""

import re
import shutil

import pytest

from dovela_verif.paths import RTL
from dovela_verif.report import publish
from dovela_verif.report.trace import patents

CELL = "rtl/systolic/systolic_cell.sv"
SOURCE = "always_ff @(posedge clk_i) if (a4 < b) x <= 1;"


def only_problem(record):
    (problem,) = record["problems"]
    return problem


def test_runs_that_close_coverage_together_pass(invented):
    record = invented.report()
    assert record["passed"] and record["gated"]
    assert list(record["requirements"].values()) == ["passed"] * len(invented.plan[0].requirements)
    assert record["coverage"]["functional"] == {"hit": 5, "waived": 0, "total": 5}
    assert record["coverage"]["branch"] == {"hit": 100, "waived": 0, "total": 100}
    assert "mutation" not in record and "formal" not in record


@pytest.mark.parametrize(("kind", "allowed"), [("line", 0), ("branch", 0), ("toggle", 2)])
def test_one_point_under_the_goal_fails(invented, kind, allowed):
    invented.miss(kind, range(1, allowed + 1))
    assert invented.report()["passed"]
    invented.miss(kind, [50])
    assert f"{kind} coverage is {99 - allowed}%" in only_problem(invented.report()).lower()


@pytest.mark.parametrize(
    ("verilators", "comment", "kind", "name"),
    [
        ("expr", "(a==0) => 0", "expression", "(a==0) => 0"),
        ("fsm_state", "top.u.state_q::Run", "fsm", "state_q::Run"),
        ("fsm_arc", "top.u.state_q::Run->Idle", "fsm", "state_q::Run->Idle"),
        ("user", "exercised_has_room", "assertion", "has_room"),
    ],
)
def test_expressions_states_and_assertions_are_gated_and_waived_like_lines(
    invented, verilators, comment, kind, name
):
    invented.code["first"] |= {(verilators, line, comment): line != 5 for line in range(1, 101)}
    invented.code["first"] = {key: int(hits) for key, hits in invented.code["first"].items()}
    record = invented.report()
    assert record["holes"] == [f"{kind} {CELL} {SOURCE}: {name}"]
    assert f"{kind} coverage is 99%" in only_problem(record).lower()
    block = ["branch", "expression", "fsm", "assertion"].index(kind)
    assert re.search(
        rf"^BRDA:5,{block},\d,0$", (invented.build / "report/lcov.info").read_text(), re.M
    )
    invented.waive(kind=kind, where=CELL, point=name, reason="It cannot be.")
    record = invented.report()
    assert record["passed"] and record["coverage"][kind] == {"hit": 99, "waived": 1, "total": 100}


def test_a_missed_bin_fails_and_is_named(invented, capsys):
    invented.runs["second"].functional["g.a,b"]["1,x"] = 0
    assert invented.report()["holes"] == ["functional toy.g.a,b: 1,x"]
    assert invented.command("coverage") == 0
    assert "functional toy.g.a,b  1,x" in capsys.readouterr().out


def test_a_failed_run_adds_no_coverage_and_fails_its_requirements(invented):
    invented.runs["second"].status = "failed"
    record = invented.report()
    assert record["coverage"]["line"]["hit"] == 50 and record["coverage"]["functional"]["hit"] == 3
    assert not record["passed"] and record["requirements"]["W1"] == "failed"


def test_a_run_without_a_result_fails_even_a_filtered_regression(invented):
    invented.complete = False
    folder = invented.save()
    shutil.rmtree(folder / invented.runs["first"].id)
    assert "1 of 2 runs failed or did not finish" in only_problem(invented.report(folder))


def test_a_requirement_needs_a_passing_test_and_bins(invented):
    invented.plan[0].requirements.remove("B7")
    assert only_problem(invented.report()) == "No passing test shows B7."
    invented.add("third", status="skipped", message="no zoo")
    invented.plan.append(type(invented.plan[0])("rate", "", ["third"], ["B7"]))
    assert invented.report()["requirements"]["B7"] == "untested"
    invented.runs["third"].status = "passed"
    assert only_problem(invented.report()) == "No coverage bins show B7."


@pytest.mark.parametrize(("field", "mistake"), [("bins", "h.*"), ("requirements", "W13")])
def test_a_plan_that_names_nothing_fails(invented, field, mistake):
    getattr(invented.plan[0], field).append(mistake)
    problem = only_problem(invented.report())
    assert "testplan.toml" in problem and mistake in problem


def test_a_module_that_no_bench_measures_fails(invented):
    invented.sources["rtl/chip/forgotten.sv"] = "  always_comb a = b;\n"
    assert "rtl/chip/forgotten.sv" in only_problem(invented.report())


def test_skips_alone_fail_a_regression_but_not_one_of_its_shards(invented):
    invented.complete = False
    invented.add("kws", status="skipped", message="no zoo")
    assert "Every run was skipped" in only_problem(invented.report(invented.save(only=["kws"])))
    assert publish([invented.save("shard", ["kws"], (1, 2))], invented.build)


def test_skipped_tests_are_named_and_do_not_fail(invented, capsys):
    invented.add("kws", status="skipped", message="no zoo")
    record = invented.report()
    assert record["passed"] and record["left_out"] == {"toy/kws": "no zoo"}
    assert "Left out (no zoo): toy/kws" in capsys.readouterr().out


def test_a_filtered_regression_is_judged_on_its_tests_and_says_so(invented, capsys):
    invented.complete = False
    record = invented.report(invented.save(only=["first"]))
    assert record["passed"] and not record["gated"]
    assert "tests alone" in capsys.readouterr().out


def test_shards_merge_to_the_figures_of_one_run(invented):
    whole = invented.report()
    one, two = (invented.save(n, [n], (i, 2)) for i, n in enumerate(["first", "second"], 1))
    merged = invented.report(one, two, one)
    assert merged | {"regressions": []} == whole | {"regressions": []}
    assert publish([one], invented.build), "a shard's own job passes"
    assert invented.report(one)["problems"] == [
        "The merge lacks shard 2/2.",
        "1 planned runs are in no shard: toy/second/tiny-verilator-7.",
    ]


def test_shards_of_different_plans_fail_and_each_missing_run_is_named(invented):
    one = invented.save("one", shard=(1, 2))
    for name in ("kws", "vww", "resnet8"):
        invented.add(name)
    record = invented.report(one, invented.save("two", ["resnet8"], (2, 2)))
    different, missing = record["problems"]
    assert "different plans" in different and not record["gated"]
    assert missing.endswith(": toy/kws/tiny-verilator-7, toy/vww/tiny-verilator-7.")


def test_a_full_regression_fails_if_its_benches_changed_under_it(invented):
    invented.edited = True
    assert "changed while the regression ran" in only_problem(invented.report())


def test_a_waiver_excuses_nothing_that_only_another_bench_measured(invented):
    invented.miss("branch", [5])
    invented.waive(kind="branch", where="*", reason="anything goes")
    assert invented.report()["waived"] == [f"branch {CELL} {SOURCE}: if"]
    page = (invented.build / "report" / "index.html").read_text()
    assert f"{CELL}:5<" in page.partition('class="excused"')[2].partition("\n")[0]
    for run in invented.runs.values():
        run.bench = "other"
    record = invented.report()
    assert record["coverage"]["branch"]["waived"] == 0 and not record["passed"]


def test_results_from_different_rtl_do_not_merge(invented, capsys):
    one = invented.save("one")
    invented.sources[CELL] += "// edited\n"
    assert invented.command("report", one, invented.save("two")) == 2
    assert "different RTL" in capsys.readouterr().err


def test_a_waiver_excuses_only_what_it_names_and_goes_stale(invented):
    invented.waive(kind="branch", where="rtl/*", source="if (a4<b)", reason="b is never 0")
    assert "is stale" in only_problem(invented.report())
    invented.miss("branch", [5])
    record = invented.report()
    assert record["passed"]
    assert record["coverage"]["branch"] == {"hit": 99, "waived": 1, "total": 100}
    invented.miss("branch", [6])
    assert "1 of 100 points missed" in only_problem(invented.report())


def test_a_waiver_of_signals_excuses_exactly_their_bits_and_edges(invented):
    names = [f"{signal}[{bit}]" for signal in ("g[0].a", "g[1].a", "b") for bit in (1, 2, 3, 12)]
    edges = [f"{name}:{edge}" for name in (*names, "c") for edge in ("0->1", "1->0")]
    invented.code["first"] |= {("toggle", 1, edge): 0 for edge in edges}
    signals = ["g[*].a[12,2:1]", "b[3:1] never rises", "c never changes"]
    invented.waive(kind="toggle", where=CELL, signals=signals, reason="They are tied off.")
    assert sorted(hole.rpartition(": ")[2] for hole in invented.report()["holes"]) == [
        "b[12] never changes",
        "b[3:1] never falls",
        "g[0].a[3] never changes",
        "g[1].a[3] never changes",
    ]


def test_each_signal_of_a_waiver_goes_stale_by_itself(invented):
    invented.miss("toggle", [1])
    invented.waive(kind="toggle", where=CELL, signals=["x[0]", "y[3:0]"], reason="tied off")
    assert f"'toggle {CELL} y[3:0]' is stale" in only_problem(invented.report())


def test_dovelas_own_benches_leave_no_toggle_unexplained(invented):
    invented.miss("toggle", [1])
    assert invented.report()["passed"], "a user's bench may"
    invented.rename("stream")
    assert "1 of Dovela's 100 toggle points are neither" in only_problem(invented.report())
    assert "| 99% | 99% | 100% |" in (invented.build / "report" / "summary.md").read_text()
    invented.waive(kind="toggle", where=CELL, signals=["x[0]"], reason="tied off")
    assert invented.report()["passed"]


def test_waivers_do_not_make_up_for_too_few_toggles(invented):
    invented.rename("stream")
    invented.miss("toggle", [1, 2, 3])
    invented.waive(kind="toggle", where=CELL, signals=["x[0]"], reason="tied off")
    assert "Toggle coverage is 97% before waivers, under 98%." in invented.report()["problems"]


def test_waivers_stay_under_two_percent(invented):
    invented.miss("toggle", [1, 2])
    invented.waive(kind="toggle", where=CELL, point="x[0]:*", reason="tied off")
    assert "2 of 100 toggle points are waived" in only_problem(invented.report())


def test_a_waiver_file_reads_the_same_with_crlf_and_a_byte_order_mark(invented):
    invented.miss("line", [5])
    invented.waive(kind="line", where=CELL, reason="dead")
    file = invented.bench / "waivers.toml"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert invented.report()["passed"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('version = 1\n[[waiver]]\nkind = "line"\nwhere = "x"\nreason = " "', "reason"),
        ('version = 1\n[[waiver]]\nkind = "lines"\nwhere = "x"\nreason = "r"', "kind"),
        (
            'version = 1\n[[waiver]]\nkind = "line"\nwhere = "x"\nreason = "r"\nsignals = ["a"]',
            "for a waiver of toggles",
        ),
        ("version = 2", "version"),
        ("version = ", "Invalid value"),
    ],
)
def test_a_mistake_in_a_waiver_file_names_the_file_and_the_cause(invented, capsys, text, cause):
    (invented.bench / "waivers.toml").write_text(text)
    assert invented.command("report") == 2
    error = capsys.readouterr().err
    assert str(invented.bench / "waivers.toml") in error and cause in error


def test_every_requirement_names_modules_that_exist():
    named = {name for patent in patents() for one in patent.requirement for name in one.modules}
    assert named - {path.stem for path in RTL.glob("*/*.sv")} == set()
