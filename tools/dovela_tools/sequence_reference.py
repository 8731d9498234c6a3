"""The reference for those who write sequences, from the docstrings of what they call.

Rewrite the page with `python -m dovela_tools.sequence_reference > docs/sequence-reference.md`.
"""

import ast
import inspect
import re
from collections.abc import Iterator
from itertools import pairwise

from dovela_verif import benches
from dovela_verif.benches.boveda.codec_env import CodecSequence
from dovela_verif.benches.boveda.sequence import BlockSequence
from dovela_verif.benches.boveda.store_env import StoreSequence
from dovela_verif.benches.chip.env import ChipEnv
from dovela_verif.benches.chip.host import HostAgent
from dovela_verif.benches.chip.memory import Bus
from dovela_verif.benches.chip.model_sequence import ModelSequence
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import ChipSequence
from dovela_verif.benches.chip.transaction import Request
from dovela_verif.benches.multiplier.env import MultiplierSequence
from dovela_verif.benches.nnu.random_work import RandomWork
from dovela_verif.benches.nnu.sequence import NnuSequence
from dovela_verif.benches.nnu.stimulus import RandomSequence
from dovela_verif.benches.scnn.sequence import SparseSequence
from dovela_verif.benches.stream.env import FifoSequence
from dovela_verif.benches.systolic.sequence import SystolicSequence
from dovela_verif.uvm import Env, Predictor, Scoreboard, Sequence, StreamAgent, Subscriber
from dovela_verif.uvm.stream_port import StreamConfig

INTRODUCTION = """\
# Sequence reference

This page lists what a sequence can call, bench by bench. A bench's base class has everything that
`Sequence` has, and `self.env` has everything that `Env` has.
[Adding a sequence](adding-a-sequence.md) is the tutorial, and explains the `**constraints` that
some methods take. The [glossary](glossary.md) defines the terms.

`python -m dovela_tools.sequence_reference` generates this page from the docstrings."""

SECTIONS: dict[str, tuple[tuple[str, ...], tuple[type, ...]]] = {
    "Every bench": (
        (),
        (Sequence, Env, StreamAgent, StreamConfig, Scoreboard, Predictor, Subscriber),
    ),
    "stream": (("slow_sink",), (FifoSequence,)),
    "multiplier": (("walking_ones",), (MultiplierSequence,)),
    "systolic": (("two_sequencers",), (SystolicSequence,)),
    "scnn": (("counted_layers",), (SparseSequence,)),
    "nnu": (("constrained_jobs",), (NnuSequence, RandomSequence, RandomWork)),
    "boveda": (("constrained_blocks",), (BlockSequence, CodecSequence, StoreSequence)),
    "chip": (
        ("window_registers",),
        (ChipSequence, ModelSequence, ChipEnv, HostAgent, Script, RandomScript, Request, Bus),
    ),
}
"""For each section, its examples and its classes."""


def page() -> str:
    """The whole page, in Markdown."""
    parts = [INTRODUCTION]
    for title, (examples, classes) in SECTIONS.items():
        parts.append(f"## {title}")
        parts += [f"Example: [{name}.py](../examples/sequences/{name}.py)" for name in examples]
        parts += map(_describe, classes)
        parts += _predictors(f"{benches.__name__}.{title}.")
    return "\n\n".join(parts)


def _predictors(package: str) -> list[str]:
    """Those of one bench, with what a factory override needs to know of each."""
    rows = sorted(
        f"| `{kind.__module__}.{kind.__name__}` "
        f"| {', '.join(f'`write_{name}`' for name in kind.inputs)} "
        f"| {', '.join(f'`{name}`' for name in kind.outputs)} |"
        for kind in _descendants(Predictor)
        if kind.__module__.startswith(package) and kind.__module__.endswith("predictor")
    )
    head = ("| Class | Methods that take its inputs | Its `ports` |", "| --- | --- | --- |")
    return ["### Predictors to override", "\n".join((*head, *rows))] if rows else []


def _descendants(kind: type[Predictor]) -> Iterator[type[Predictor]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)


def _describe(kind: type) -> str:
    (node,) = ast.parse(inspect.getsource(kind)).body
    assert isinstance(node, ast.ClassDef)
    bases = [base for base in kind.__bases__ if base.__module__.startswith("dovela")]
    origin = f"From `{kind.__module__}`" + "".join(f", extending `{b.__name__}`" for b in bases)
    rows = [f"| `{name}` | {_one_line(text)} |" for name, text in _members(node)]
    summary = f"{origin}. {_one_line(ast.get_docstring(node) or '')}".strip()
    return "\n".join(
        (f"### {kind.__name__}\n\n{summary}\n", "| Member | Meaning |", "| --- | --- |", *rows)
    )


def _members(node: ast.ClassDef) -> Iterator[tuple[str, str]]:
    """The public attributes and methods that have a docstring."""
    methods = [
        each for each in node.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)
    ]
    for body in (node.body, *(method.body for method in methods)):
        for first, second in pairwise(body):
            match first, second:
                case (
                    ast.AnnAssign(target=target) | ast.Assign(targets=[target]),
                    ast.Expr(value=ast.Constant(value=str(text))),
                ) if not (name := ast.unparse(target).removeprefix("self.")).startswith("_"):
                    yield name, text
    for method in methods:
        if (docstring := ast.get_docstring(method)) and not method.name.startswith("_"):
            yield _call(method), docstring


def _call(method: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    if any("property" in ast.unparse(each) for each in method.decorator_list):
        return method.name
    for each in ast.walk(method.args):
        if isinstance(each, ast.arg):
            each.annotation = None
    arguments = re.sub(r"^(self|cls)(, )?", "", ast.unparse(method.args))
    return f"{'await ' * isinstance(method, ast.AsyncFunctionDef)}{method.name}({arguments})"


def _one_line(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


if __name__ == "__main__":
    print(page())
