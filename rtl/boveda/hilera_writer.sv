// One column of an encoder. A write puts a value at the column's first free bit, and the value
// runs on into the next row. row_o shows the row that the last write began in.
module hilera_writer #(
    parameter int Bits = 8,
    parameter int ValueBits = Bits
) (
    input  logic                    clk_i,
    input  logic                    write_i,
    input  logic [   ValueBits-1:0] value_i,   // zero above its width
    input  logic [$clog2(Bits)-1:0] offset_i,
    input  logic                    fills_i,   // this write reaches the end of its row
    output logic [        Bits-1:0] row_o
);
  // The first bit of a value never overflows, and an unfinished row never has its last.
  localparam int SpanBits = Bits + ValueBits - 1;

  logic [ValueBits-2:0] overflow_q;
  logic [Bits-2:0] kept;
  logic filled_q;

  assign kept = offset_i == '0 ? '0 : filled_q ? (Bits - 1)'(overflow_q) : row_o[Bits-2:0];

  always_ff @(posedge clk_i) begin
    if (write_i) begin
      {overflow_q, row_o} <= SpanBits'(kept) | (SpanBits'(value_i) << offset_i);
      filled_q <= fills_i;
    end
  end
endmodule
