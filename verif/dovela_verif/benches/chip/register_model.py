"""The pyuvm register model, generated from the register map, and the predictor of its mirror."""

import runpy
from pathlib import Path
from typing import Any

from pyuvm import (
    uvm_access_e,
    uvm_predict_e,
    uvm_reg_adapter,
    uvm_reg_bus_op,
    uvm_sequencer,
    uvm_status_e,
)

from dovela.commands import signature
from dovela.config import KIB, Config
from dovela.generate.registers import START_BIT, Register
from dovela_verif.benches.chip.host import HostItem
from dovela_verif.benches.chip.host_monitor import HostAccess
from dovela_verif.uvm import Subscriber

_HELD_IN_A_RUN = (Register.IMAGE, Register.WINDOW_BASE, Register.WINDOW_SIZE)


class _Adapter(uvm_reg_adapter):
    def reg2bus(self, rw: uvm_reg_bus_op) -> HostItem:
        return HostItem(rw.addr, rw.data if rw.kind == uvm_access_e.UVM_WRITE else None)

    def bus2reg(self, bus_item: Any, rw: uvm_reg_bus_op) -> None:
        rw.kind = uvm_access_e.UVM_WRITE if bus_item.is_write else uvm_access_e.UVM_READ
        rw.addr, rw.data = bus_item.address, bus_item.data
        rw.status = uvm_status_e.UVM_NOT_OK if bus_item.refused else uvm_status_e.UVM_IS_OK


class RegisterPredictor(Subscriber):
    """Keeps the mirror in step with every access that the host's monitor sees.

    Generating the model costs more than most runs, so the accesses wait until it is asked for.
    """

    inputs = ("access",)
    config: Config
    sequencer: uvm_sequencer
    _model: Any = None

    @property
    def model(self) -> Any:
        """The `uvm_reg_block`."""
        if self._model is None:
            self._model = _generate(self.sequencer)
            accesses = self._backlog
            self.on_reset()
            for access in accesses:
                self._predict(access)
        return self._model

    def on_reset(self) -> None:
        self._backlog: list[HostAccess] = []
        self._running = False
        if (model := self._model) is not None:
            model.reset()
            model.signature.value.predict(signature(self.config))
            model.sizes.array_size.predict(self.config.array_size)
            model.sizes.nnu_units.predict(self.config.nnu_units)
            model.sizes.row_buffer_kib.predict(self.config.row_buffer_bytes // KIB)
            for depth in ("accumulator_depth", "parameter_entries", "nnu_weight_rows"):
                getattr(model.depths, depth).predict(getattr(self.config, depth))

    def write_access(self, access: HostAccess) -> None:
        if self._model is None:
            self._backlog.append(access)
        else:
            self._predict(access)

    def _predict(self, access: HostAccess) -> None:
        model, address = self._model, access.address & ~3
        if self._running and access.interrupt:
            self._running = False
            model.interrupt.pending.predict(1)
        register = model.get_default_map().get_reg_by_offset(address, not access.is_write)
        if register is None or access.refused:
            return
        if not access.is_write:
            register.predict(access.data, kind=uvm_predict_e.UVM_PREDICT_READ)
            return
        if self._running and address in _HELD_IN_A_RUN:
            return
        mask = sum(0xFF << 8 * byte for byte in range(4) if access.strobe >> byte & 1)
        if address != Register.CONTROL:  # whose bits are pulses, and keep nothing
            kept = register.get_mirrored_value() & ~mask if address in _HELD_IN_A_RUN else 0
            register.predict(kept | access.data & mask, kind=uvm_predict_e.UVM_PREDICT_WRITE)
        elif (access.data & mask) >> START_BIT & 1:
            self._running = True
            model.interrupt.pending.predict(0)


def _generate(sequencer: uvm_sequencer) -> Any:
    from peakrdl_pyuvm.exporter import PyUVMExporter

    from dovela.generate.register_block import register_map

    source = Path("generated_register_model.py")
    PyUVMExporter().export(register_map(), str(source))
    # pyuvm cannot address a map that has no byte order.
    source.write_text(source.read_text().replace("UVM_NO_ENDIAN", "UVM_LITTLE_ENDIAN"))
    block = runpy.run_path(str(source))[register_map().inst_name]()
    block.build()
    block.lock_model()
    block.get_default_map().set_sequencer(sequencer, _Adapter())
    return block
