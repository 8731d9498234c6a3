"""Faults in a register: it is declared too narrow, or its reset is forgotten."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pyslang.syntax import SyntaxKind as Kind

from dovela_verif.mutate.faults import Edit, PlantedFault
from dovela_verif.mutate.kinds.source import Source, children, skipping, span

MOST_LOST_BITS = 4

_RESET = re.compile(r"\b(?:\w+_)?a?(?:rst|reset)(_?[nb])?(?:_?i)?\b")
_ELEMENT = re.compile(r"\[[^][:]*\]")


class _Part(NamedTuple):
    """One number among the bits that an assignment writes."""

    assignment: Any
    node: Any
    """The item of the assignment's target that holds it."""
    text: str
    offset: str
    """How many bits lie below it, as an expression."""


def narrowings(source: Source) -> Iterator[PlantedFault]:
    """`narrow`: a register loses its top bits, counted from its widest instance.

    Wherever it is assigned it keeps only the rest, with their sign if it is signed. A field of a
    struct counts as a register if it is somewhere assigned by its own name.
    """
    registers: dict[tuple[int, str], list[_Part]] = defaultdict(list)
    for assignment in _assignments(source):
        block = span(_enclosing(assignment, Kind.AlwaysFFBlock, Kind.AlwaysBlock))[0]
        for part in _parts(source, assignment):
            registers[block, _ELEMENT.sub("[]", part.text)].append(part)
    for (block, name), parts in registers.items():
        named = [part.node for part in parts if source.text(part.node) == part.text]
        sliced = any(at == block and other.startswith(f"{name}[") for at, other in registers)
        if not named or sliced or ":" in name:
            continue
        shapes, width = source.shapes(named[0]), source.width(named[0])
        if any(shape.is_enum for shape in shapes):
            continue
        signed = any(shape.signed for shape in shapes)
        for kept in range(max(1, width - MOST_LOST_BITS), width):
            edits = [_keeping(source, part, kept, signed) for part in parts]
            change = f"{source.text(named[0])} has only {kept} bits"
            yield source.fault("narrow", named[0], change, *edits, variant=kept)


def missed_resets(source: Source) -> Iterator[PlantedFault]:
    """`reset`: a register keeps its value through a reset. Whatever else clears it still does."""
    for assignment in _assignments(source):
        value, items = source.text(assignment.right), _items(assignment.left)
        condition = _condition(source, assignment)
        _, cast = source.root_of(assignment.right)
        for index, item in enumerate(items):
            if _RESET.search(value) and len(items) == 1:
                edit = source.replacing(assignment.right, _out_of_reset(value))
            elif _RESET.search(condition) and len(items) == 1:
                edit = skipping(assignment, source.text(item), _out_of_reset(condition))
            elif _RESET.search(f"{condition} {value}") and cast:
                offset = _bits([source.text(below) for below in items[index + 1 :]])
                mask = f"(~(~{cast}(0) << $bits({source.text(item)})) << {offset})"
                in_value = bool(_RESET.search(value))
                own = _out_of_reset(value) if in_value else source.text(assignment.left)
                code = f"({cast}({value}) & ~{mask}) | ({cast}({own}) & {mask})"
                if not in_value:
                    code = f"({_out_of_reset(condition)}) ? {cast}({value}) : {code}"
                edit = source.replacing(assignment.right, code)
            else:
                continue
            yield source.fault("reset", item, f"{source.text(item)} is not reset", edit)


def _assignments(source: Source) -> list[Any]:
    return [
        node
        for node in source.nodes
        if node.kind == Kind.NonblockingAssignmentExpression and source.width(node.left)
    ]


def _items(target: Any) -> list[Any]:
    if target.kind == Kind.ConcatenationExpression:
        return [item for child in children(target) for item in _items(child)]
    return [target]


def _parts(source: Source, assignment: Any) -> Iterator[_Part]:
    numbers = [
        (item, source.text(item) + field)
        for item in _items(assignment.left)
        for field in max((shape.fields for shape in source.shapes(item)), default=()) or [""]
    ]
    for index, (item, text) in enumerate(numbers):
        yield _Part(assignment, item, text, _bits([below for _, below in numbers[index + 1 :]]))


def _bits(texts: list[str]) -> str:
    return f"({' + '.join(f'$bits({text})' for text in texts) or 0})"


def _keeping(source: Source, part: _Part, kept: int, signed: bool) -> Edit:
    right = part.assignment.right
    cast = f"($bits({source.text(part.assignment.left)}))'"
    value = f"{cast}({source.text(right)})"
    lost = f"(~(~{cast}(0) << $bits({part.text})) >> {kept} << {kept} << {part.offset})"
    code = f"{value} & ~{lost}"
    if signed:
        code = f"1'({value} >> {part.offset} >> {kept - 1}) ? {value} | {lost} : {code}"
    return source.replacing(right, code)


def _condition(source: Source, assignment: Any) -> str:
    """That of the nearest `if`, if the assignment is in its first branch."""
    choice = _enclosing(assignment, Kind.ConditionalStatement, Kind.ElseClause)
    return source.text(choice.predicate) if choice.kind == Kind.ConditionalStatement else ""


def _out_of_reset(text: str) -> str:
    return _RESET.sub(lambda reset: "1'b1" if reset[1] else "1'b0", text)


def _enclosing(node: Any, *kinds: Kind) -> Any:
    """The nearest node of these kinds above one, or else the root."""
    while node.kind not in kinds and node.parent is not None:
        node = node.parent
    return node
