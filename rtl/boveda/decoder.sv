// The patent's decoder. Each width gives a group one clock later, zero- or sign-extended, at a
// group a clock for any run of widths. One offset serves all columns. A row is taken in the clock
// that first needs a bit of it, and is used in that clock. flush_i drops the rest of the row.
module decoder #(
    parameter  int Columns   = 8,
    parameter  int Bits      = 8,
    localparam int WidthBits = $clog2(Bits)
) (
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  logic                    width_valid_i,
    output logic                    width_ready_o,
    input  logic [   WidthBits-1:0] width_i,
    input  logic                    signed_i,
    input  logic                    flush_i,
    input  logic                    row_valid_i,
    output logic                    row_ready_o,
    input  logic [Columns*Bits-1:0] row_i,
    output logic                    group_valid_o,
    input  logic                    group_ready_i,
    output logic [Columns*Bits-1:0] group_o,
    output logic                    group_last_o
);
  // Bits used of the held row, from 1 to Bits.
  logic [WidthBits:0] offset_q;
  logic [WidthBits-1:0] top_bit;
  logic [Bits-1:1] above;
  logic [Bits-1:0] ahead[Columns];
  logic advance, needs_row, take;

  assign {needs_row, top_bit} = offset_q + {1'b0, width_i};
  assign advance = !group_valid_o || group_ready_i;
  assign width_ready_o = advance && (row_valid_i || !needs_row);
  assign row_ready_o = advance && width_valid_i && needs_row;
  assign take = width_valid_i && width_ready_o;
  assign above = {Bits - 1{1'b1}} << width_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      offset_q <= (WidthBits + 1)'(Bits);
      group_valid_o <= 1'b0;
    end else begin
      if (take) offset_q <= flush_i ? (WidthBits + 1)'(Bits) : {1'b0, top_bit} + 1'b1;
      group_valid_o <= take || !advance;
    end
    if (take) begin
      for (int c = 0; c < Columns; c++) begin
        group_o[c*Bits+:Bits] <= (signed_i && ahead[c][width_i]) ?
            (ahead[c] | {above, 1'b0}) : (ahead[c] & ~{above, 1'b0});
      end
      group_last_o <= flush_i;
    end
  end

  for (genvar c = 0; c < Columns; c++) begin : g_column
    hilera_reader #(
        .Bits(Bits)
    ) u_hilera (
        .clk_i,
        .refill_i(take && needs_row),
        .next_i  (row_i[c*Bits+:Bits]),
        .offset_i(offset_q),
        .ahead_o (ahead[c])
    );
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(bits_are_a_power_of_two, $countones(Bits) == 1)
  `DOVELA_ASSERT(offset_is_within_the_row, take, offset_q != '0 && 32'(offset_q) <= Bits)
  `DOVELA_STREAM(group_is_held, group_valid_o, group_ready_i, {group_last_o, group_o})
`endif
endmodule
