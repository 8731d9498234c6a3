"""An LSTM's time steps as stages.

Most of a step's time goes to `squashing`, so its functions run in as few rounds as can be: the
gates that update the cell, and then the output gate beside the new cell. Gates that fill the lanes
alone each have a round of their own, which hides behind the next gate's product on the array.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace
from math import log2

import numpy as np

from dovela.errors import Refusal
from dovela.graph import Pair, Tensor
from dovela.nnu import programs
from dovela.nnu.activation import Words
from dovela.nnu.isa import ActivationStep, DataSource, Geometry, Rounding, WeightSource
from dovela.operators.lowering import Lowering, stages_of
from dovela.operators.machinery import rescale
from dovela.operators.machinery.copying import copied, joined
from dovela.operators.machinery.mapping import mapped
from dovela.operators.machinery.recipe import Recipe
from dovela.operators.machinery.steps import INT16, combined, load, program, step
from dovela.operators.machinery.view import View
from dovela.operators.products.matmul import product
from dovela.operators.recurrent.lstm import Gate, Lstm
from dovela.operators.recurrent.squashing import GateSum, logistic, squashed, tanh
from dovela.operators.stages import Access, Kernel, Stage, VectorStage

_GATE_POINT = 12
"""Fraction bits of a gate's sum."""
_PRODUCT_POINT = 30
"""Of a product of two gates."""
_RUN = 8
_FINEST_TANH = 15
"""LiteRT has no tanh for a cell with more fraction bits. Its kernel then skips that function and
reads what the result's buffer held before, which is the input gate."""


@stages_of.register
def _lstm(op: Lstm, lowering: Lowering) -> Iterator[Stage]:
    """Products for many inputs at once, then each time step with its gates across the lanes."""
    types = [tensor.dtype.name for tensor in (op.input, op.output, op.state, op.cell)]
    point = -round(log2(op.cell.scale))
    if types != ["int8", "int8", "int8", "int16"] or not 1 <= point <= _PRODUCT_POINT:
        raise Refusal("it needs int8 data, and an int16 cell with a scale from 2**-30 to 1/2")
    steps, time_axis = _Steps(op, point, lowering), 0 if op.time_major else 1
    state, cell = (View.of(each.tensor, lowering).reshape(-1, op.units) for each in op.variables)
    outputs = _Gathering(f"{op.name}#steps", time_axis, lowering)
    for time in range(op.input.shape[time_axis]):
        state, cell = yield from steps.advance(time, state, cell)
        yield from outputs.add(state[None] if op.time_major else state[:, None])
    for variable, last in zip(op.variables, (state, cell), strict=True):
        lowering.buffers[variable.update] = last.buffer
    yield from joined(lowering, View.of(op.output, lowering), outputs.parts, time_axis)


class _Gathering:
    """Joins runs of equal parts as they come, so that few buffers are alive at any time."""

    def __init__(self, name: str, axis: int, lowering: Lowering) -> None:
        self._name, self._axis, self._lowering = name, axis, lowering
        self.parts: list[View] = []

    def add(self, part: View) -> Iterator[Stage]:
        run = self.parts[-_RUN:]
        if len(run) == _RUN and run[0].shape == part.shape:
            shape = [*part.shape]
            shape[self._axis] *= _RUN
            whole = View.scratch(self._name, tuple(shape), part.dtype, self._lowering)
            del self.parts[-_RUN:]
            yield from joined(self._lowering, whole, run, self._axis)
            yield from self.add(whole)
        self.parts.append(part)


class _Matrix:
    """The weights of some gates for one source, with the rescaling of each product."""

    def __init__(self, source: Tensor, weights: list[Tensor], bias: Words) -> None:
        self._zero_point = source.zero_point
        self._weights = np.concatenate([each.values for each in weights]).astype(np.int8)
        scales = (np.float32(each.scale) * np.float32(source.scale) for each in weights)
        factors = [rescale.double(float(scale) * 2**_GATE_POINT) for scale in scales]
        by_gate = [(factor.multiplier, factor.shift) for factor in factors]
        self._parameters = np.column_stack(
            (bias, np.repeat(by_gate, len(weights[0].values), axis=0))
        )

    def on_array(self, lowering: Lowering, out: View, source: View) -> Stage:
        zeros, kind = (self._zero_point, 0), self._weights.dtype
        stage = product(lowering, out, source, self._weights, kind, zeros, _stored(out))
        return replace(stage, parameters=self._parameters)

    def on_nnu(self, lowering: Lowering, out: View, source: View) -> Stage:
        """From the weight memory, which keeps the weights from one time step to the next."""
        (lanes, depth), batch = self._weights.shape, out.shape[0]
        chunk = Geometry.of(lowering.config).width(wide=False)
        rows = np.pad(self._weights, ((0, -lanes % chunk), (0, 0))).reshape(-1, chunk, depth)
        operands = programs.Operand(np.int8, self._zero_point), programs.Operand(np.int8)
        return VectorStage(
            layer=out.buffer.name,
            rows=batch,
            columns=1,
            a=Access.rows(source.buffer, batch),
            out=Access.rows(out.buffer, batch, c_stride=chunk * out.dtype.itemsize),
            kernel=Kernel(columns=depth, x_stride=1),
            lanes=lanes,
            parameters=self._parameters,
            program=programs.broadcast_product(*operands, _stored(out), WeightSource.MEMORY),
            chunk_lanes=chunk,
            count=depth,
            weights=np.ascontiguousarray(rows.swapaxes(1, 2)).view(np.uint8),
        )


def _stored(out: View) -> ActivationStep:
    return programs.output_step(out.dtype, per_channel=True, rounding=Rounding.DOUBLE)


class _Steps:
    """What all the time steps of one LSTM share."""

    def __init__(self, op: Lstm, point: int, lowering: Lowering) -> None:
        self.op, self.point, self.lowering = op, point, lowering
        self.batch = op.state.size // op.units
        ring = Geometry.of(lowering.config).width(wide=False)

        def chunks(gates: int) -> int:
            return -(-gates * op.units // ring)

        *updating, last = op.gates
        self.apart = (len(updating) + 2) * chunks(1) <= 1.125 * (chunks(len(updating)) + chunks(2))
        self.rounds = [[gate] for gate in op.gates] if self.apart else [updating, [last]]
        rows = op.units * sum(chunks(len(gates)) for gates in self.rounds)
        is_kept = rows <= lowering.config.nnu_weight_rows and op.output.size > op.state.size
        self.recurrent_product = _Matrix.on_nnu if is_kept else _Matrix.on_array
        self.recurrent = [
            _Matrix(op.state, [gate.recurrent_weights for gate in gates], 0 * _biases(gates))
            for gates in self.rounds
        ]
        self.forward = [
            _Matrix(op.input, [gate.input_weights for gate in gates], _biases(gates))
            for gates in self.rounds
        ]
        self.driven: list[View] = []
        """Each round's products with one block of the input, as [time, batch, lane]."""
        step_bytes = 2 * len(op.gates) * op.state.size
        fewest = -(-lowering.config.array_size // self.batch)
        self.block = max(fewest, lowering.config.row_buffer_bytes // 16 // step_bytes)
        """Time steps whose products stay on the chip, if those are enough to fill the array."""
        clip = int(min(op.cell_clip / op.cell.scale, INT16[1])) if op.cell_clip > 0 else 0
        self.clip: Pair = (-clip, clip) if clip > 0 else INT16
        self.skips_tanh = point > _FINEST_TANH and op.input_gate is not None
        self.keep, self.admit, self.total, self.emit = self._recipes()

    def advance(
        self, time: int, state: View, cell: View
    ) -> Generator[Stage, None, tuple[View, View]]:
        """The next output and cell."""
        op, lowering = self.op, self.lowering
        fed_back = [self._scratch("recurrent", np.int32, len(gates)) for gates in self.rounds]
        for matrix, out in zip(self.recurrent, fed_back, strict=True):
            yield self.recurrent_product(matrix, lowering, out, state)
        # The first recurrent products need not wait for the layer before, so they come first.
        if not (place := time % self.block):
            yield from self._drive(time)
        *updating, last = (
            GateSum((sums, driven[place]), _GATE_POINT, [gate is op.cell_gate for gate in gates])
            for gates, sums, driven in zip(self.rounds, fed_back, self.driven, strict=True)
        )
        *opening, forget, candidate = yield from self._squashed(*([each] for each in updating))
        admit = opening[0] if opening else forget
        kept = yield from self._mapped("kept", np.int16, self.keep, forget, cell)
        added = yield from self._mapped("added", np.int16, self.admit, admit, candidate)
        inside = GateSum((kept, added), self.point, [True], self.clip)
        if self.skips_tanh:
            (gate,), shown = (yield from self._squashed([last])), admit
        else:
            rounds = [[inside], [last]] if self.apart else [[inside, last]]
            shown, gate = yield from self._squashed(*rounds)
        state = yield from self._mapped("state", np.int8, self.emit, gate, shown)
        return state, (yield from self._mapped("cell", np.int16, self.total, kept, added))

    def _drive(self, first: int) -> Iterator[Stage]:
        op, lowering, time_axis = self.op, self.lowering, 0 if self.op.time_major else 1
        x = View.of(op.input, lowering)
        if x.shape[time_axis] > self.block:
            part = x.cut(time_axis, range(first, first + self.block))
            x = View.scratch(f"{op.name}#block", part.shape, part.dtype, lowering)
            yield from copied(lowering, x, part)
        self.driven = []
        for gates, matrix in zip(self.rounds, self.forward, strict=True):
            shape = (*x.shape[:2], len(gates) * op.units)
            out = View.scratch(f"{op.name}#inputs", shape, np.int16, lowering)
            yield matrix.on_array(lowering, out.reshape(-1, shape[2]), x.reshape(-1, x.shape[2]))
            self.driven.append(out if op.time_major else out.transpose(1, 0, 2))

    def _scratch(self, role: str, dtype: type, gates: int = 1) -> View:
        shape = (self.batch, gates * self.op.units)
        return View.scratch(f"{self.op.name}#{role}", shape, dtype, self.lowering)

    def _mapped(
        self, role: str, dtype: type, recipe: Recipe, *sources: View
    ) -> Generator[Stage, None, View]:
        out = self._scratch(role, dtype)
        yield from mapped(self.lowering.config, recipe, out, *sources)
        return out

    def _squashed(self, *rounds: list[GateSum]) -> Generator[Stage, None, list[View]]:
        """A view for each gate or cell."""
        views, units = [], self.op.units
        for arguments in rounds:
            count = sum(len(each.is_tanh) for each in arguments)
            out = self._scratch("gates", np.int16, count)
            yield from squashed(self.lowering, out, arguments)
            views += [out[:, part * units : (part + 1) * units] for part in range(count)]
        return views

    def _recipes(self) -> tuple[Recipe, Recipe, Recipe, Recipe]:
        """The cell's kept part, its added part, their sum, and the output. A gate is read as A."""
        op, away, b = self.op, Rounding.HALF_AWAY, DataSource.B
        kept = load(np.int16, b, multiplier=logistic(), shift=15, rounding=away)
        admit = logistic(complement=op.input_gate is None)
        shift = _PRODUCT_POINT - self.point
        added = tanh(b, multiplier=admit, shift=shift, rounding=away, bounds=INT16)
        total = combined(np.int16, np.int16, bounds=self.clip)
        gate = logistic()
        gated = step(logistic(b), multiplier=gate) if self.skips_tanh else tanh(b, multiplier=gate)
        scaling = rescale.double(float(np.float32(2**-_PRODUCT_POINT / op.hidden.scale)))
        zero_point = op.hidden.zero_point
        result = step(gated, **scaling.fields, zero_point=zero_point, bounds=op.output.limits)
        keep, add, both = (Recipe(program(each, np.int16)) for each in (kept, added, total))
        return keep, add, both, Recipe(program(result, np.int8))


def _biases(gates: list[Gate]) -> Words:
    return np.concatenate([gate.bias for gate in gates])
