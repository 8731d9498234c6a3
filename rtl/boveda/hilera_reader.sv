// One column of a decoder. It holds a row, and shows the bits from offset_i on, which run on
// into the next row. An offset of Bits, if OffsetBits allows it, skips the held row.
module hilera_reader #(
    parameter int Bits       = 8,
    parameter int AheadBits  = Bits,
    parameter int OffsetBits = $clog2(Bits) + 1
) (
    input  logic                  clk_i,
    input  logic                  refill_i,  // hold next_i in place of the present row
    input  logic [      Bits-1:0] next_i,
    input  logic [OffsetBits-1:0] offset_i,
    output logic [ AheadBits-1:0] ahead_o
);
  logic [Bits-1:0] row_q;

  // Long steps go first, since each leaves fewer bits for the next to move.
  function automatic logic [AheadBits-1:0] lowered(input logic [2*Bits-1:0] rows,
                                                   input logic [OffsetBits-1:0] offset);
    for (int s = OffsetBits - 1; s >= 0; s--) rows >>= offset & (OffsetBits'(1) << s);
    return rows[AheadBits-1:0];
  endfunction

  assign ahead_o = lowered({next_i, row_q}, offset_i);

  always_ff @(posedge clk_i) begin
    if (refill_i) row_q <= next_i;
  end
endmodule
