// One column of a decoder. It holds a row, and shows the bits from offset_i on, which run on
// into the next row. An offset of Bits skips the held row.
module hilera_reader #(
    parameter int Bits = 8
) (
    input  logic                  clk_i,
    input  logic                  refill_i,  // hold next_i in place of the present row
    input  logic [      Bits-1:0] next_i,
    input  logic [$clog2(Bits):0] offset_i,
    output logic [      Bits-1:0] ahead_o
);
  logic [Bits-1:0] row_q;

  assign ahead_o = Bits'({next_i, row_q} >> offset_i);

  always_ff @(posedge clk_i) begin
    if (refill_i) row_q <= next_i;
  end
endmodule
