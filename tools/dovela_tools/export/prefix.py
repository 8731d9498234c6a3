"""Putting a prefix on every name that SystemVerilog files share with the rest of a design.

It works on the lexer's tokens, because the parser sees only one side of each `ifdef.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

import pyslang
from pyslang.parsing import Lexer, TokenKind

from dovela.errors import Refusal
from dovela_verif.formal.elaboration import as_text

MOST_CHARACTERS = 64

_OPENERS = ("module", "interface", "package")
_CLOSERS = tuple(f"end{opener}" for opener in _OPENERS)
_BEFORE_A_MACRO = ("`define", "`undef", "`ifdef", "`ifndef", "`elsif")


@dataclass(frozen=True)
class _Tokens:
    words: list[str]
    kinds: list[TokenKind]
    offsets: list[int]

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def after(self, *words: str) -> set[str]:
        """The names that follow any of `words`."""
        return {self.words[i] for i in self.names() if self.word(i - 1) in words}

    def names(self) -> list[int]:
        return [i for i, kind in enumerate(self.kinds) if kind == TokenKind.Identifier]


def check_prefix(prefix: str) -> None:
    """It must suit a SystemVerilog name, a file name and a FuseSoC core. It may be empty."""
    if not re.fullmatch(rf"([A-Za-z]\w{{0,{MOST_CHARACTERS - 1}}})?", prefix, re.ASCII):
        raise Refusal(
            f"the prefix {prefix!r} cannot begin a name: give a letter and then letters, digits "
            f"or underscores, at most {MOST_CHARACTERS} in all, such as npu_"
        )


def with_prefix(hdl: Mapping[str, bytes], prefix: str) -> dict[str, bytes]:
    """The files, and the modules, packages and macros that they define, under new names."""
    lexed = {name: _lex(as_text(text)) for name, text in hdl.items()}
    units = set().union(*(tokens.after(*_OPENERS) for tokens in lexed.values()))
    macros = set().union(*(tokens.after("`define") for tokens in lexed.values()))
    files = {PurePosixPath(name).name for name in hdl}
    for unit in sorted(units):
        if _lex(prefix + unit).kinds != [TokenKind.Identifier]:
            raise Refusal(f"the prefix {prefix!r} turns {unit} into the keyword {prefix}{unit}")
    renamed = {}
    for name, tokens in lexed.items():
        places = [(at, prefix) for at in (*_units(tokens, units), *_includes(tokens, files))]
        places += [(at, prefix.upper()) for at in _macros(tokens, macros)]
        text = bytearray(hdl[name])
        for at, insert in sorted(places, reverse=True):
            text[at:at] = insert.encode()
        path = PurePosixPath(name)
        renamed[str(path.with_name(prefix + path.name))] = bytes(text)
    return renamed


def _lex(text: str) -> _Tokens:
    manager, memory, errors = (
        pyslang.SourceManager(),
        pyslang.BumpAllocator(),
        pyslang.Diagnostics(),
    )
    lexer = Lexer(manager.assignText(text), memory, errors, manager)
    tokens = _Tokens([], [], [])
    while (token := lexer.lex()).kind != TokenKind.EndOfFile:
        if token.kind != TokenKind.LineContinuation:
            tokens.words.append(token.rawText)
            tokens.kinds.append(token.kind)
            tokens.offsets.append(token.location.offset)
    return tokens


def _units(tokens: _Tokens, units: set[str]) -> Iterator[int]:
    """Where a module or a package is meant, and not a signal or a block of the same name."""
    word = tokens.word
    for index in tokens.names():
        if word(index) not in units:
            continue
        labels = word(index - 2) if word(index - 1) == ":" else ""
        declared = word(index - 1) in _OPENERS or labels in _CLOSERS
        instantiated = labels not in ("begin", "end") and _opens_an_instance(tokens, index + 1)
        if declared or instantiated or word(index + 1) == "::":
            yield tokens.offsets[index]


def _opens_an_instance(tokens: _Tokens, index: int) -> bool:
    """Whether parameters come next, or else a name, any ranges, and ports."""
    if tokens.word(index) == "#":
        return True
    if tokens.kinds[index : index + 1] != [TokenKind.Identifier]:
        return False
    while tokens.word(index + 1) == "``":
        index += 2
    depth = 0
    for word in tokens.words[index + 1 :]:
        if not depth and word != "[":
            return word == "("
        depth += (word == "[") - (word == "]")
    return False


def _macros(tokens: _Tokens, macros: set[str]) -> Iterator[int]:
    for index, word in enumerate(tokens.words):
        if word in macros and tokens.word(index - 1) in _BEFORE_A_MACRO:
            yield tokens.offsets[index]
        elif tokens.kinds[index] == TokenKind.Directive and word[1:] in macros:
            yield tokens.offsets[index] + 1


def _includes(tokens: _Tokens, files: set[str]) -> Iterator[int]:
    for index, word in enumerate(tokens.words):
        if tokens.word(index - 1) == "`include" and word.strip('"') in files:
            yield tokens.offsets[index] + 1
