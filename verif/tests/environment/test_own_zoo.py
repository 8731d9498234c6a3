"""A zoo of the user's own need not hold the networks that the benches know by name."""

from dovela_verif.regression.selection import Selection, select


def test_every_run_on_a_network_that_the_zoo_lacks_is_skipped(tmp_path):
    runs = select(Selection(seed=1, zoo=tmp_path)).runs
    named = [run for run in runs if run.case in ("resnet8", "kws", "vww", "autoencoder")]
    assert {run.bench for run in named} >= {"chip", "nnu"}
    assert [run.id for run in named if not run.skip] == []
