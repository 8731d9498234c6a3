"""Array and NNU jobs fitted around their pinned fields, each with the commands that feed it."""

from dataclasses import replace

import numpy as np

from dovela.commands import ArrayJob, ArrayWeights, Block, Body, DmaJob, Route
from dovela.nnu import images, programs
from dovela.nnu.control import chunk_lanes, stream_beats
from dovela.nnu.isa import (
    INSTRUCTION_BYTES,
    PARAMETER_PLANES,
    TABLE_BYTES,
    ActivationStep,
    DataSource,
    LoadTarget,
    NnuJob,
    NnuOp,
    Program,
    WeightSource,
    WordSize,
)
from dovela.window import MAX_COUNT, Points, Tap, Taps
from dovela_verif.benches.chip.limits import blocks, walks
from dovela_verif.benches.chip.limits.blocks import Ground
from dovela_verif.benches.chip.limits.draft import CommandDraft, factors, require

_SUM_BITS = 16


def draw(draft: CommandDraft, ground: Ground, kind: str) -> list[Body]:
    """Commands that run by themselves, among them one of `kind` with the draft's pins."""
    walks.take_pinned_strides(draft)
    if kind.startswith("array"):
        return _array(draft, ground)
    if kind.startswith("nnu"):
        return _nnu(draft, ground)
    route = Route[kind.upper()]
    if route == Route.CACHE:
        return [blocks.fill(draft, ground, route, draft.between(1, 4))]
    if route == Route.CONSTANTS:
        return _constants(draft, ground)
    return blocks.transfer(draft, ground, route)


def _constants(draft: CommandDraft, ground: Ground) -> list[Body]:
    """New constants, and a job that may read them. Every NNU job loads a program."""
    target = draft.take("constants.target", draft.pick(*LoadTarget))
    if target == LoadTarget.PROGRAM:
        return _nnu(draft, ground)
    table = TABLE_BYTES // draft.config.beat_bytes
    load = blocks.fill(draft, ground, Route.CONSTANTS, draft.between(2, table - 1))
    entry, plane = divmod(load.address, 16)
    if target == LoadTarget.PARAMETERS:
        require(plane < PARAMETER_PLANES)
        draft.fix("array.parameter_base", entry % len(draft.leaves["array.parameter_base"].legal))
    draft.fix(
        "array.step.per_channel" if target == LoadTarget.PARAMETERS else "array.step.lookup", 1
    )
    return [load, *_array(draft, ground)]


def _array(draft: CommandDraft, ground: Ground) -> list[Body]:
    size, shape = draft.config.array_size, "array_weights.shape"
    chunks = draft.fix("array.points.chunks", _either(draft, "points.chunks", "chunks", 2))
    draft.fix(f"{shape}.chunks", chunks)
    taps, tiles, weight_bytes = _array_weights(draft, chunks)
    blocks.source_block(draft, ground, "array_weights.block", -(-weight_bytes // size), size)
    rows, columns = draft.count("array.points.rows", 3), draft.count("array.points.columns", 3)
    require(rows * columns <= draft.config.accumulator_depth)
    points = Points(chunks, rows, columns)
    if wide := draft.take("array.wide", not draft.long and draft.chance(0.2)):
        draft.fix("array.is_unsigned", 0)
        draft.fix("array.zero_point", 0)
    item = 1 << _step(draft, "array.step", _SUM_BITS + 8 * wide)
    walks.source(draft, "array.source", points, 1 << wide, taps)
    walks.out(draft, "array.out", points, item, item * size)
    job = draft.record(ArrayJob, "array")
    lengths = item * np.array([size] * (chunks - 1) + [job.last_cols])
    buffer = draft.config.row_buffer_bytes
    written = walks.written(job.out, points, lengths, buffer)
    walks.keep_apart(written, job.source, points, job.taps, tiles * size << wide, buffer)
    return [draft.record(ArrayWeights, "array_weights"), job]


def _either(draft: CommandDraft, of_job: str, of_shape: str, most: int) -> int:
    """A count that a job and its weights both hold."""
    return draft.pins.get(f"array_weights.shape.{of_shape}") or draft.count(f"array.{of_job}", most)


def _array_weights(draft: CommandDraft, chunks: int) -> tuple[Taps, int, int]:
    """Decide a shape, and the taps and tiles that take just its weights. Also give its bytes."""
    size, shape = draft.config.array_size, "array_weights.shape"
    if groups := blocks.pinned_groups(draft, "array_weights.block", size):
        require(chunks == 1)
        zero_row = draft.fix(f"{shape}.zero_row", groups > 1 and (groups - 1).bit_count() == 1)
        runs, depth = factors(groups - zero_row, MAX_COUNT)
        draft.values |= {f"{shape}.runs": runs, f"{shape}.depth": depth, f"{shape}.last_cols": size}
    if f"{shape}.runs" in draft.values or f"{shape}.depth" in draft.values:
        runs, depth = draft.count(f"{shape}.runs", 1), draft.count(f"{shape}.depth", size)
        whole, last_rows = divmod(depth - 1, size)
        parts, tiles = factors(whole + 1, MAX_COUNT)
        counts = factors(runs * parts, MAX_COUNT)
        for name, value in zip(("taps.y.count", "taps.x.count"), counts, strict=True):
            draft.fix(f"array.{name}", value)
        draft.fix("array.tiles", tiles)
        draft.fix("array.last_rows", last_rows + 1)
    else:
        counts = draft.count("array.taps.y.count", 2), draft.count("array.taps.x.count", 2)
        tiles = draft.count("array.tiles", 2)
        runs = draft.fix(f"{shape}.runs", counts[0] * counts[1])
        last_rows = draft.count("array.last_rows", size)
        # Weights past a run's last value show whether the job leaves them out.
        depth = (tiles - 1) * size + draft.pick(last_rows, last_rows, size)
        # A long run's weights may come as several shorter ones.
        if depth not in draft.leaves[f"{shape}.depth"].legal:
            parts, depth = factors(tiles, MAX_COUNT // size)
            runs, depth = runs * parts, depth * size
        draft.values |= {f"{shape}.runs": runs, f"{shape}.depth": depth}
    usual = draft.values.get(f"{shape}.last_cols") or draft.pick(1, size, draft.between(1, size))
    last_cols = draft.fix(f"{shape}.last_cols", draft.take("array.last_cols", usual))
    rows = draft.take(f"{shape}.zero_row", draft.chance(0.3)) + runs * depth
    return Taps(Tap(counts[0]), Tap(counts[1])), tiles, rows * ((chunks - 1) * size + last_cols)


def _step(draft: CommandDraft, name: str, sum_bits: int) -> int:
    """Decide a step whose results seldom saturate, and return its size."""
    for flag in ("per_channel", "clamp", "lookup"):
        draft.take(f"{name}.{flag}", not draft.long and draft.chance(0.2))
    size = draft.take(f"{name}.size", draft.pick(WordSize.BYTE, *WordSize))
    bias = draft.take(f"{name}.bias", draft.pick(1, -1) * draft.sized(16))
    excess = max(sum_bits, bias.bit_length()) - draft.between(8, 30)
    first = draft.given(f"{name}.first_shift")
    usual = draft.between(0, 40) if first is None else first + draft.between(1, 2)
    if (multiplier := draft.given(f"{name}.multiplier")) is not None:
        usual = multiplier.bit_length() + excess
    shift = draft.take(f"{name}.shift", 0 if draft.long else usual)
    bits = 1 if draft.long else min(max(shift - excess, 1), 31)
    draft.take(f"{name}.multiplier", draft.pick(1, 1, -1) * draft.between(1 << bits - 1, 1 << bits))
    draft.take(f"{name}.zero_point", draft.pick(1, -1) * draft.sized(12))
    high = draft.given(f"{name}.high")
    low = draft.take(f"{name}.low", min(high or 0, 0) - draft.sized(16))
    require(low <= draft.take(f"{name}.high", max(low, 0) + draft.sized(16)))
    return size


def _nnu(draft: CommandDraft, ground: Ground) -> list[Body]:
    geometry, buffer = draft.parts.geometry, draft.config.row_buffer_bytes
    wide = bool(draft.take("nnu.wide", not draft.long and draft.chance(0.4)))
    groups = blocks.pinned_groups(draft, "nnu_weights", geometry.units)
    draft.lean |= bool(groups)
    usual = 1 if draft.long or groups else draft.pick(geometry.width(wide), 1 + draft.sized(4))
    lanes = draft.take("nnu.chunk_lanes", usual)
    points = Points(*(draft.count(f"nnu.points.{axis}", 3) for axis in vars(Points())))
    draft.take("nnu.total_lanes", points.chunks * lanes - draft.between(0, lanes - 1))
    taps = Taps(*(Tap(draft.count(f"nnu.taps.{axis}.count", 2)) for axis in "yx"))
    program = _program(draft, wide, groups)
    draft.take("nnu.count", taps.y.count * taps.x.count + draft.between(0, 1))
    draft.count("nnu.passes", 3)
    draft.take("nnu.serial", not draft.long and draft.chance(0.03))
    item, result = 1 << program[-1].size, 1 << program[-1].step.size
    walks.source(draft, "nnu.a", points, item, taps)
    walks.source(draft, "nnu.b", points, item)
    walks.out(draft, "nnu.out", points, result, result * min(lanes, geometry.width(wide)))
    job = draft.record(NnuJob, "nnu")
    written = walks.written(job.out, points, result * chunk_lanes(geometry, job), buffer)
    for window, walked in ((job.a, job.taps), (job.b, Taps())):
        walks.keep_apart(written, window, points, walked, item * geometry.width(wide), buffer)
    rows = stream_beats(geometry, job, program)
    blocks.source_block(draft, ground, "nnu_weights", rows, geometry.units)
    index = job.start * INSTRUCTION_BYTES // draft.config.beat_bytes
    image = ground.raw(images.encode_program(program))
    load = DmaJob(Route.CONSTANTS, LoadTarget.PROGRAM, image, address=index)
    return [load, draft.record(Block, "nnu_weights"), job]


def _program(draft: CommandDraft, wide: bool, stream_rows: int | None) -> Program:
    """A program that uses every field of its job or, if asked, takes just so many weight rows."""
    dtype = draft.pick(np.int8, np.uint8, *(np.int16, np.int16) * wide)
    data = programs.Operand(dtype, draft.between(0, 9))
    step = draft.parts.step(wide)
    if draft.long:
        many = any(pin.startswith("nnu.points.") for pin in draft.pins)
        step = ActivationStep(size=WordSize.BYTE if many else WordSize.WORD)
    if step.per_channel:
        step = replace(step, shift=0)
    last = programs.load(data, NnuOp.MAC, weight=WeightSource.STREAM)
    counted = replace(last, repeats=0, broadcast=draft.chance(0.1))
    if stream_rows:
        passes = draft.fix("nnu.passes", 1 + stream_rows // len(draft.leaves["nnu.count"].legal))
        count = (stream_rows - 1) // passes
        draft.fix("nnu.count", max(count, 1))
        last = replace(last, repeats=stream_rows - count * passes)
        opening = [replace(counted, loop=1)] if count else []
    else:
        length = draft.take("nnu.length", draft.pick(3, 3, 4))
        counted = replace(counted, weight=WeightSource.MEMORY)
        rotating = replace(counted, data=DataSource.ROTATE, repeats=1, broadcast=False)
        looped = programs.load(data, source=DataSource.B, loop=1)
        opening = [counted, looped, *(rotating,) * length][: length - 1]
    draft.fix("nnu.length", len(opening) + 1)
    scaled = not (draft.long or step.per_channel) and draft.chance(0.5)
    return (*opening, replace(last, route=programs.STORE, step=step, scaled=scaled))
