// The mux-registers of all processing units: they load a row, or turn as a ring by one word.
//
// Unit u holds bytes 2u (half A) and 2u + 1 (half B). Wide, both halves come from the unit before.
// Narrow, B takes its own unit's A, and A takes the B of the unit before.
module rotater #(
    parameter int Units = 4
) (
    input  logic                clk_i,
    input  logic                load_i,
    input  logic                rotate_i,
    input  logic                wide_i,
    input  logic [16*Units-1:0] row_i,
    output logic [16*Units-1:0] ring_o
);
  localparam int Bits = 16 * Units;

  always_ff @(posedge clk_i) begin
    if (load_i) ring_o <= row_i;
    else if (rotate_i && wide_i) ring_o <= {ring_o[Bits-17:0], ring_o[Bits-1-:16]};
    else if (rotate_i) ring_o <= {ring_o[Bits-9:0], ring_o[Bits-1-:8]};
  end
endmodule
