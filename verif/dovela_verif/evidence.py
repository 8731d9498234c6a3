"""What `make formal` and `make mutate` leave in the build folder, for the report to show."""

from collections import Counter
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from dovela.errors import Refusal

T = TypeVar("T")

FORMAL = "formal.json"
MUTATION = "mutation.json"


class Proof(msgspec.Struct, kw_only=True):
    """One property on one set of parameters."""

    name: str
    description: str
    status: Literal["proved", "failed"]
    """`proved` means that the proof is unbounded and that its covers were reached."""
    message: str = ""
    seconds: float = 0.0


class Formal(msgspec.Struct, kw_only=True):
    """All proofs of one `make formal`."""

    version: Literal[1] = 1
    rtl: str
    """`sources.digest` of the design that they hold for."""
    proofs: list[Proof]

    def counts(self) -> dict[str, int]:
        """The figures of `report.json`."""
        proved = sum(proof.status == "proved" for proof in self.proofs)
        return {"proved": proved, "total": len(self.proofs)}


class MutantResult(msgspec.Struct, kw_only=True):
    """One planted fault and what became of it."""

    name: str
    file: str
    line: int
    source: str
    change: str
    status: Literal["killed", "equivalent", "argued", "survived", "unbuilt"]
    detail: str = ""
    """The test that killed it, or why it is equivalent or was not built."""
    seconds: float = 0.0

    @property
    def block(self) -> str:
        """Its folder under `rtl/`."""
        return Path(self.file).parent.name


class Mutation(msgspec.Struct, kw_only=True):
    """The mutants of one sample that have been decided so far."""

    version: Literal[1] = 1
    rtl: str
    seed: int
    planned: int
    mutants: list[MutantResult]

    def counts(self) -> dict[str, int]:
        """The figures of `report.json`."""
        count = Counter(mutant.status for mutant in self.mutants)
        return {
            "killed": count["killed"],
            "equivalent": count["equivalent"] + count["argued"],
            "argued": count["argued"],
            "total": len(self.mutants),
        }

    @property
    def escaped(self) -> list[MutantResult]:
        """Those that count against the score."""
        return [mutant for mutant in self.mutants if mutant.status in ("survived", "unbuilt")]


def read_json(path: Path, shape: type[T]) -> T:
    """A stored result. One of another version or kind is refused by name."""
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=shape)
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"{path} is not a result that this Dovela wrote: {error}") from error
