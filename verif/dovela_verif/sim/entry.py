"""The cocotb test module of every simulation: it runs the sequence that its folder describes."""

import gc
import logging
import pickle
import random
from pathlib import Path

import cocotb
import numpy as np
from cocotb.handle import HierarchyObject
from pyuvm import ConfigDB, uvm_report_object, uvm_root

from dovela_verif import discovery
from dovela_verif.records import save
from dovela_verif.run import COUNTERS_FILE, OUTCOME_FILE, RUN_FILE, Run, Verbosity
from dovela_verif.uvm.context import Context
from dovela_verif.uvm.journal import Journal
from dovela_verif.uvm.test import BaseTest

_LOG_LEVELS = {Verbosity.LOW: logging.WARNING, Verbosity.DEBUG: logging.DEBUG}


def read_run(folder: Path) -> Run:
    """The run that `launch` has described in this folder. Reading it imports its bench."""
    with (folder / RUN_FILE).open("rb") as file:
        discovery.add_bench_folders(pickle.load(file))
        run: Run = pickle.load(file)
    return run


@cocotb.test
async def run_sequence(dut: HierarchyObject) -> None:
    """Set the context in ConfigDB, seed every generator, and go through the UVM phases."""
    run = read_run(Path())
    sequence = discovery.load_sequence(run.sequence_file)
    context = Context(dut, run, sequence.stalls)
    context.seed_name = sequence.seeded_as or run.seed_name
    gc.freeze()  # what is loaded by now stays to the end, and no collection need visit it
    gc.enable()
    random.seed(context.seed_for("random"))
    np.random.seed(context.seed_for("numpy") % 2**32)
    uvm_report_object.set_default_logging_level(_LOG_LEVELS.get(run.verbosity, logging.INFO))
    ConfigDB().set(None, "*", "journal", Journal())
    ConfigDB().set(None, "*", "context", context)
    ConfigDB().set(None, "*", "sequence", sequence)
    try:
        await uvm_root().run_test(BaseTest, keep_set={ConfigDB})
        context.counters.save(Path(COUNTERS_FILE))
        context.outcome.finished = True
    finally:
        save(context.final_outcome(), Path(OUTCOME_FILE))
