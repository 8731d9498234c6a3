// Each column's place in its own bit stream, for the packer and the unpacker alike.
//
// Every SkewGroups steps, a column more than SkewBits behind is marked as lagging, and until the
// next check it must spend each group's longest code length. Columns then stay within 180 bits of
// each other, so that a ring of 16 words holds them all. head_o and tail_o are one step old.
module skew_tracker
  import boveda_pkg::*;
#(
    parameter int Columns = 16
) (
    input logic clk_i,
    input logic rst_ni,
    input logic start_i,
    input row_t origin_i,
    input logic step_i,
    input logic [4:0] reach_i[Columns],  // the next place, from the start of the word
    output position_t position_o[Columns],
    output logic [Columns-1:0] lagging_o,
    output logic [Columns-1:0] carrier_o,  // of the next group's field, a bit each
    output byte_t head_o,  // bytes that the leading column has begun
    output row_t tail_o  // words that the last column has finished
);
  localparam int FieldBits = dovela_pkg::WidthFieldBits;

  logic [$clog2(dovela_pkg::SkewGroups)-1:0] phase_q;
  logic [9*Columns-1:0] positions_q;
  row_t origin;

  assign origin = rst_ni ? origin_i : '0;

  for (genvar c = 0; c < Columns; c++) begin : g_column
    assign position_o[c] = positions_q[9*c+:9];
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || start_i) begin
      positions_q <= {Columns{origin, 4'd0}};
      head_o <= {origin, 1'b0};
      tail_o <= origin;
      phase_q <= '0;
      lagging_o <= '0;
      carrier_o <= Columns'({FieldBits{1'b1}});
    end else if (step_i) begin : step
      // From 187 bits behind the head to one step ahead of it, modulo 256.
      logic [7:0] lead;
      logic ahead;
      row_t row;
      logic [Columns-1:0] one_on, two_on, behind, at_tail;
      for (int c = 0; c < Columns; c++) begin
        lead = 8'(position_o[c] - {head_o, 3'd0});
        ahead = lead[7:6] == '0;
        one_on[c] = ahead && lead[3:0] != '0;
        two_on[c] = ahead && lead[3:0] > 4'd8;
        behind[c] = !ahead && lead < 8'(-dovela_pkg::SkewBits);
        row = row_t'(position_o[c] >> 4);
        at_tail[c] = row[3:0] == tail_o[3:0];
        positions_q[9*c+:4]   <= 4'(reach_i[c]);
        positions_q[9*c+4+:5] <= reach_i[c] >= 5'(WordBits) ? row_t'(row + 1'b1) : row;
      end
      head_o  <= |two_on ? head_o + 6'd2 : |one_on ? head_o + 6'd1 : head_o;
      tail_o  <= |at_tail ? tail_o : tail_o + 1'b1;
      phase_q <= phase_q + 1'b1;
      if (&phase_q) lagging_o <= behind;
      carrier_o <= (carrier_o << FieldBits) | (carrier_o >> (Columns - FieldBits));
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilator coverage_off
  row_t last_row_q;
  always_ff @(posedge clk_i) begin
    if (step_i) begin : last_column
      row_t least, beyond;
      least = '1;
      for (int c = 0; c < Columns; c++) begin
        beyond = row_t'(position_o[c] >> 4) - tail_o;
        if (beyond < least) least = beyond;
      end
      last_row_q <= tail_o + least;
    end
  end
  // verilator coverage_on

  `DOVELA_NEXT(the_tail_is_one_step_old, step_i && !start_i, tail_o == last_row_q)
  `DOVELA_REQUIRE(columns_are_whole_fields, Columns > 0 && Columns % FieldBits == 0)
  `DOVELA_ASSERT(columns_fit_the_ring, step_i, row_t'(rows_of(head_o) - tail_o) < row_t'(RingRows))
  `DOVELA_ASSERT(a_field_has_one_carrier_a_bit, step_i, $countones(carrier_o) == FieldBits)
`endif
endmodule
