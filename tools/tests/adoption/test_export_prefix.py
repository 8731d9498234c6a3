"""A prefix reaches every name that an export shares with the design around it, and no other."""

import re
from pathlib import Path

import pytest

from dovela_tools.cli import main
from dovela_tools.export.prefix import with_prefix

EXPORT = ["rtl", "--config=small", "-o", "ip"]

# Each @ marks a place for the prefix, and each % one for the prefix in capitals.
MARKED = {
    "rtl/@sizes.svh": """
        `ifndef %SIZES
        `define %SIZES
        `define %TWO(name) @ram #(.ram(2)) name (); \\
            @ram \\
            name``_too ();
        `endif
    """,
    "rtl/@types.sv": "package @types; typedef logic types; endpackage : @types",
    "rtl/@ram.sv": "module @ram #(ram = 1) (); endmodule : @ram",
    "rtl/@top.sv": """
        // Naïve: ram u_ram (), `TWO and types::types stay as they are in a comment.
        module @top import @types::*; (input @types::types ram, TWO);
          `include "@sizes.svh"
          `include "theirs.svh"
          `%TWO(u_first)
          `THEIRS
          @ram u_plain (.ram(ram), .top);
          @ram /* several */ u_several[ram[0]:0] ();
          if (ram) begin : ram
            vendor u_macro (.ram);
          end : ram
          vendor u_other ();
          case (1) 1: @ram u_chosen (); endcase
        `ifdef ASIC
          @ram #(1) ram ();
        `elsif %SIZES
          initial $display("ram u_ram () sizes.svh", ram);
        `endif
        endmodule
    """,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def filled(prefix):
    marks = str.maketrans({"@": prefix, "%": prefix.upper()})
    return {name.translate(marks): text.translate(marks).encode() for name, text in MARKED.items()}


@pytest.mark.parametrize("prefix", ["", "npu_"])
def test_signals_labels_comments_and_strings_keep_their_names(prefix):
    assert with_prefix(filled(""), prefix) == filled(prefix)


def test_no_shared_name_is_left_without_the_prefix():
    assert main([*EXPORT, "--prefix=npu_"]) == 0
    files = [
        *Path("ip").glob("*dovela.*"),
        *Path("ip").glob("rtl/*"),
        *Path("ip").glob("constraints/*"),
    ]
    assert len(files) > 50 and all(file.name.startswith("npu_") for file in files)
    text = "".join(file.read_text() for file in files)
    names = re.findall(r"^(?:module|package|`define|name:) :*(\w+)", text.replace("'", ""), re.M)
    assert len(names) > 50 and {name[:4].lower() for name in names} == {"npu_"}


@pytest.mark.parametrize(
    ("prefix", "message"),
    [
        *(
            (bad, "cannot begin a name")
            for bad in ("2d_", "my-", "../", "a b", "é", "a\n", "a" * 65)
        ),
        ("prog", "turns ram into the keyword program"),
    ],
)
def test_a_bad_prefix_is_refused_and_writes_nothing(prefix, message, capsys):
    assert main([*EXPORT, f"--prefix={prefix}"]) == 2
    assert message in capsys.readouterr().err
    assert not Path("ip").exists()


@pytest.mark.parametrize("module", ["ram", "single_port_ram"])
def test_a_new_prefix_never_drops_the_users_memory(module, capsys):
    assert main(EXPORT) == 0
    mine = Path(f"ip/rtl/{module}.sv")
    mine.write_text("// mine")
    assert main([*EXPORT, "--prefix=npu_"]) == 2
    assert f"rename it to npu_{module}.sv" in capsys.readouterr().err
    mine = mine.rename(f"ip/rtl/npu_{module}.sv")
    assert main([*EXPORT, "--prefix=npu_"]) == 0
    assert mine.read_text() == "// mine"
    assert all(file.name.startswith("npu_") for file in Path("ip/rtl").iterdir())
