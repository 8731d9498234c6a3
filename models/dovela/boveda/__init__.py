"""Boveda packing (JP 7706173 B2): the chip's packed blocks here, the patent's own in `hileras`."""

from dovela.boveda.choice import Packing, activation_format, best_format, packs_activations
from dovela.boveda.format import RAW, Format, ValueCode
from dovela.boveda.sizes import Footprint
from dovela.boveda.stream import footprint, pack, unpack, worst_case_bytes
from dovela.boveda.words import CorruptStream

__all__ = [
    "RAW",
    "CorruptStream",
    "Footprint",
    "Format",
    "Packing",
    "ValueCode",
    "activation_format",
    "best_format",
    "footprint",
    "pack",
    "packs_activations",
    "unpack",
    "worst_case_bytes",
]
