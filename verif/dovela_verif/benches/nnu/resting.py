"""The parts of the NNU that have enables of their own, so that they rest while others work."""

from dovela_verif.uvm.rest import RAM_ENABLES

_CORE, _UNIT = "u_nnu.u_core", "u_nnu.u_activation_unit"
_LANE = f"{_UNIT}.g_lane[0].u_lane"
_LANE_MEMORIES = ("u_parameters", "g_temps[0].u_ram", "u_table.u_ram")
_PORTS = ("read", "write")

RESTING: dict[str, tuple[list[str], list[str]]] = {
    "loader": (
        [f"{_CORE}.u_datapath.u_loader.*_q", f"{_CORE}.u_datapath.upper4_q"],
        ["u_nnu.read_valid_o"],
    ),
    "weight_stream": ([f"{_CORE}.u_weights.stream*_q"], []),
    **{f"weight_{port}": ([], [f"{_CORE}.u_weights.u_memory.u_ram.{port}_i"]) for port in _PORTS},
    "units": ([f"{_CORE}.u_datapath.g_unit[0].u_unit.*[56]_q"], []),
    "activation": (
        [
            f"{_UNIT}.*[0-9]_q",
            f"{_UNIT}.data_o",
            f"{_UNIT}.load_data_q",
            f"{_LANE}.*_q",
            f"{_LANE}.u_rescaler.*_q",
            f"{_LANE}.u_rescaler.result9_o",
        ],
        [f"{_LANE}.{ram}.{port}_i" for ram in _LANE_MEMORIES for port in _PORTS],
    ),
}
"""For each part, its registers and its memories' enables."""

PUBLIC = (
    *RAM_ENABLES,
    "nnu.read_valid_o",
    "nnu_loader.*_q",
    "nnu_datapath.upper4_q",
    "nnu_weights.stream*_q",
    "processing_unit.*5_q",
    "processing_unit.*6_q",
    "activation_unit.*_q",
    "activation_unit.data_o",
    "activation_lane.*_q",
    "rescaler.*_q",
    "rescaler.result9_o",
)
"""The same signals, as Verilator is told of them."""
