"""The one agent for every valid/ready interface."""

from collections.abc import Callable, Iterable

from pyuvm import (
    ConfigDB,
    uvm_active_passive_enum,
    uvm_agent,
    uvm_component,
    uvm_sequence,
    uvm_sequencer,
    uvm_subscriber,
)

from dovela_verif.uvm.context import context_of
from dovela_verif.uvm.stream_driver import PacedDriver, SinkDriver, SourceDriver, StreamItem
from dovela_verif.uvm.stream_monitor import StreamMonitor, Transfer
from dovela_verif.uvm.stream_port import Beat, Role, StreamConfig, StreamPort

__all__ = ["StreamAgent", "StreamItem"]


class StreamAgent(uvm_agent):
    """A monitor and, as its role needs, a driver and a sequencer. ConfigDB gives its "config"."""

    driver: PacedDriver

    def build_phase(self) -> None:
        self.config: StreamConfig = ConfigDB().get(self, "", "config")
        ConfigDB().set(self, "*", "port", StreamPort(context_of(self).dut, self.config))
        self.is_active = uvm_active_passive_enum(self.config.role is not Role.PASSIVE)
        self.monitor: StreamMonitor = StreamMonitor.create("monitor", self)
        if self.config.role is Role.SOURCE:
            self.sequencer = uvm_sequencer.create("sequencer", self)
            self.driver = SourceDriver.create("driver", self)
        elif self.config.role is Role.SINK:
            self.driver = SinkDriver.create("driver", self)

    def connect_phase(self) -> None:
        if self.config.role is Role.SOURCE:
            self.driver.seq_item_port.connect(self.sequencer.seq_item_export)

    def subscribe(self, callback: Callable[[Transfer], None]) -> None:
        """In the connect phase: have a function called with each transfer."""
        subscriber = _Callback(f"subscriber{self.get_num_children()}", self, callback)
        self.monitor.ap.connect(subscriber.analysis_export)

    async def send(self, beats: Iterable[Beat]) -> None:
        """Send beats as one item, and return when the design has taken the last."""
        item: StreamItem = StreamItem.create("item")
        item.beats = list(beats)
        await _OneItem(item).start(self.sequencer)


class _Callback(uvm_subscriber):
    def __init__(
        self, name: str, parent: uvm_component, callback: Callable[[Transfer], None]
    ) -> None:
        super().__init__(name, parent)
        self._callback = callback

    def write(self, transfer: Transfer) -> None:
        self._callback(transfer)


class _OneItem(uvm_sequence):
    def __init__(self, item: StreamItem) -> None:
        super().__init__("one_item")
        self._item = item

    async def body(self) -> None:
        await self.start_item(self._item)
        await self.finish_item(self._item)
