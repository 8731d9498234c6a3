"""Each check of the chip bench fails on a fault that is planted for it."""

import shutil
import tempfile

import numpy as np
import pytest

from dovela.authoring.network import Network
from dovela.compiler import compile_graph
from dovela.config import CONFIGS
from dovela.importers.tflite import parse
from dovela_verif.benches.chip.memory import Bus
from dovela_verif.paths import RTL
from dovela_verif.simulation import SimulationError, simulate

POSITION = r"layer '\w+', command \d+ \({}\), element \[0, \d, \d, \d\] of '\w+'"
DETAIL = r".*\nexpected 0x\w\w, actual 0x00, cycle \d+"

FAULTS = {
    "array": ("force u_core.result_data = '0", POSITION.format("ARRAY") + DETAIL),
    "nnu": (
        "wait (u_core.done[0]) force u_core.result_data = '0",
        POSITION.format("NNU") + DETAIL,
    ),
    "lost store": ("force m_axi_wstrb_o = '0", "of the image\nexpected 0x.., actual no store"),
    "hang": ("force u_core.done = '0", r"the chip hung\n(.*\n)*.*\(DMA\) started at cycle \d+ and"),
    "status": ("force u_core.bus_error = 1'b1", "the chip stopped with BUS_ERROR"),
    "cycles": ("force cycles = 32'd7", "the cycle counter"),
    "events": ("force events = '0", "counter array_busy"),
    "window": ("force m_axi_awaddr_o = '0", "leaves the granted window"),
    "page": ("wait (m_axi_arvalid_o) force m_axi_araddr_o = 32'hFF8", "crosses 4 KiB"),
    "uncleared": ("force m_axi_wlast_o = 1'b1", "a reset left an address or data"),
    "size": ("force m_axi_arsize_o = '0", "is not of whole, aligned"),
    "bufferable": ("force m_axi_awcache_o = 4'b0011", "AxCACHE is 0011"),
    "secure": ("force m_axi_arprot_o = '0", "AxPROT is 000"),
    "length": ("wait (m_axi_arvalid_o) force m_axi_wlast_o = 1'b1", "WLAST disagrees"),
    "held": (
        "begin do @(posedge clk_i); while ({m_axi_arvalid_o, m_axi_arready_i} !== 2'b10);"
        "@(negedge clk_i) force m_axi_arvalid_o = 1'b0; end",
        "AR changed before its handshake",
    ),
    "idle": ("wait (irq_o) force m_axi_wvalid_o = 1'b1", "the bus is not idle"),
    "unknown": ("force m_axi_wdata_o = 'x", "an X leaves the chip"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_caught_and_named(name, tmp_path, monkeypatch):
    statement, message = FAULTS[name]
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    top = shutil.copytree(RTL, tmp_path / "rtl") / "chip" / "dovela.sv"
    top.write_text(top.read_text().replace("endmodule", f"  initial {statement};\nendmodule"))
    net = Network(1)
    x = net.convolution(net.input((1, 2, 3, 4)), 8)
    image = compile_graph(
        parse(net.model(net.pool("MAX_POOL_2D", x, (1, 1), (1, 1)))), CONFIGS["small"]
    )
    sample = [np.arange(24, dtype=np.int8).reshape(1, 2, 3, 4)]
    bus = Bus(stalls=(0.5, 0, 0, 0, 0))
    with pytest.raises(SimulationError, match=message):
        simulate(image, [sample], simulator="icarus", bus=bus, rtl=tmp_path / "rtl")
