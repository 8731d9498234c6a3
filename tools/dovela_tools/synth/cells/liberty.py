"""Liberty files: finding those that a user names, and reading their groups and attributes."""

import glob
import gzip
import os
import re
import shlex
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dovela.errors import Refusal

_COMMENT = re.compile(r'("[^"]*")|/\*.*?\*/|//[^\n]*', re.DOTALL)
_STATEMENT = re.compile(
    r'\s*(?:(?P<close>\})|(?P<key>\w+)\s*(?::\s*(?P<value>"[^"]*"|[^;\n}]*)'
    r'|\((?P<list>(?:"[^"]*"|[^")]+)*+)\)\s*(?P<open>\{)?))[\s;]*'
)


@dataclass
class Group:
    """One `kind (name) { ... }`. Attributes are text, without their quotes."""

    kind: str
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    groups: list["Group"] = field(default_factory=list)

    def each(self, *kinds: str) -> list["Group"]:
        return [group for group in self.groups if group.kind in kinds]

    def get(self, key: str, default: str = "") -> str:
        return self.attributes.get(key, default)


def find_files(options: Iterable[str]) -> list[Path]:
    """Each option is a file, a folder or a pattern, or else a list of those, as make passes it."""
    files: list[Path] = []
    for option in options:
        try:
            words = [option] if _matches(option) else shlex.split(option.replace(",", " "))
        except ValueError:  # an unpaired quote
            words = []
        for word in words or [option]:
            if not (found := _matches(word)):
                within = f", in {option}" if words[1:] else ""
                raise Refusal(f"no Liberty file or folder matches {word}{within}")
            files += (file for path in found for file in _inside(path))
    return files


def read_files(files: Iterable[Path]) -> dict[bytes, Path]:
    """The files by their contents, so that a file and its compressed copy count once."""
    contents: dict[bytes, Path] = {}
    for path in files:
        try:
            data = path.read_bytes()
            contents.setdefault(gzip.decompress(data) if path.suffix == ".gz" else data, path)
        except (OSError, EOFError, zlib.error) as error:
            raise Refusal(f"cannot read {path}: {error}") from error
    return contents


def parse(content: bytes, path: Path) -> Group:
    """The file's `library` group, without the tables of power, which are most of it."""
    text = content.decode("utf-8-sig", errors="replace")
    text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    text = re.sub(r"\\(?=\s)", "", text)
    if not re.match(r"\s*library\s*\(", text):
        raise Refusal(f"{path} is not a Liberty file: it does not begin with `library (`")
    stack, place = [Group("", "")], 0
    while found := _STATEMENT.match(text, place):
        place = found.end()
        if found["close"]:
            group = stack.pop()
            if len(stack) == 1:
                return group
            if not group.kind.endswith("_power"):
                stack[-1].groups.append(group)
            continue
        value = (found["value"] or found["list"] or "").replace('"', "").strip()
        if found["open"]:
            stack.append(Group(found["key"], value))
        else:
            stack[-1].attributes[found["key"]] = value
    line = text.count("\n", 0, place) + 1
    raise Refusal(f"{path} is cut short, or is not valid Liberty, at line {line}")


def _matches(word: str) -> list[Path]:
    name = os.path.expanduser(word)
    return [Path(name)] if os.path.exists(name) else sorted(map(Path, glob.glob(name)))


def _inside(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif files := sorted([*path.glob("[!.]*.lib"), *path.glob("[!.]*.lib.gz")]):
        yield from files
    else:
        raise Refusal(f"the folder {path} has no .lib or .lib.gz file")
