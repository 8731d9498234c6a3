"""Errors in a user's copy of the RTL, which could hide memories and ports from the export."""

from collections.abc import Mapping

import pyslang

from dovela_verif.formal.elaboration import Elaboration


def first_error(hdl: Mapping[str, bytes], top: str) -> str:
    """Its file, line and message, or "". An unknown module is none: it may be a vendor's macro."""
    elaboration = Elaboration(hdl, top, {})
    manager = elaboration.compilation.sourceManager
    for found in elaboration.compilation.getAllDiagnostics():
        if found.isError() and found.code != pyslang.Diags.UnknownModule:
            offset = manager.getFullyExpandedLoc(found.location).offset
            name = [name for name, start in elaboration.starts.items() if start <= offset][-1]
            line = hdl[name].count(b"\n", 0, offset - elaboration.starts[name]) + 1
            return f"{name}:{line}: {pyslang.DiagnosticEngine(manager).formatMessage(found)}"
    return ""
