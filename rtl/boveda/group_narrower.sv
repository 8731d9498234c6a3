// The packer's front. It makes each group small, as it stands or as differences from an earlier
// group, whichever has fewer bits, finds its width field, and deals its values to the columns.
// Three clocks deep, a group a clock.
module group_narrower
  import boveda_pkg::*;
#(
    parameter int Lanes     = 16,
    parameter int MaxPeriod = 64
) (
    input  logic                                  clk_i,
    input  logic                                  rst_ni,
    input  logic                                  raw_valid_i,
    output logic                                  raw_ready_o,
    input  logic                    [8*Lanes-1:0] raw_data_i,
    input  dovela_pkg::format_t                   raw_format_i,
    input  logic                                  raw_last_i,
    output logic                                  group_valid_o,
    input  logic                                  group_ready_i,
    output logic                    [8*Lanes-1:0] group_o,
    output field_t                                group_field_o,
    output dovela_pkg::value_code_e               group_code_o,
    output logic                                  group_widths_o,
    output logic                                  group_last_o
);
  localparam int SumBits = $clog2(8 * Lanes + 1);

  typedef struct packed {
    dovela_pkg::value_code_e code;
    logic widths, first, last;
  } tag_t;

  function automatic logic [SumBits-1:0] bits_in(input logic [8*Lanes-1:0] group);
    logic [7:0] v;
    logic [3:0] bits;
    bits_in = '0;
    for (int l = 0; l < Lanes; l++) begin
      v = group[8*l+:8];
      bits = |v[7:4] ? (v[7] ? 4'd8 : v[6] ? 4'd7 : v[5] ? 4'd6 : 4'd5)
                     : (v[3] ? 4'd4 : v[2] ? 4'd3 : v[1] ? 4'd2 : 4'(v[0]));
      bits_in += SumBits'(bits);
    end
  endfunction

  logic [8*Lanes-1:0] earlier, own_q, differences_q, own_held_q, differences_held_q;
  logic [SumBits-1:0] own_bits_q, difference_bits_q;
  logic [2:0] own_width, difference_width, own_width_q, difference_width_q;
  tag_t narrowed_q, measured_q;
  logic narrowed_valid_q, measured_valid_q, first_q, take, choose, adapts, differ, known;

  function automatic logic [2:0] field_of(input logic [2:0] width, input logic [SumBits-1:0] bits);
    logic dense;
    dense = (&width) && bits >= SumBits'(dovela_pkg::VerbatimMeanBits * Lanes);
    return !adapts ? 3'(dovela_pkg::FullWidthField)
         : measured_q.code == dovela_pkg::ValueCodePlain ? width
         : bits == '0 ? 3'(dovela_pkg::EmptyField)
         : dense ? 3'(dovela_pkg::VerbatimField) : width < 3'd2 ? 3'd2 : width;
  endfunction

  assign raw_ready_o = !group_valid_o || group_ready_i;
  assign take = raw_valid_i && raw_ready_o;
  assign choose = measured_valid_q && raw_ready_o;
  // A field travels with the group before its own, so the first group has none.
  assign adapts = measured_q.widths && !measured_q.first;
  assign differ = adapts && difference_bits_q < own_bits_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {narrowed_valid_q, measured_valid_q, group_valid_o} <= '0;
      first_q <= 1'b1;
    end else if (raw_ready_o) begin
      {narrowed_valid_q, measured_valid_q, group_valid_o} <= {
        raw_valid_i, narrowed_valid_q, measured_valid_q
      };
      if (raw_valid_i) first_q <= raw_last_i;
    end
    if (take) begin : narrow
      logic [7:0] offset;
      for (int l = 0; l < Lanes; l++) begin
        offset = raw_data_i[8*l+:8] - raw_format_i.zero_point;
        own_q[8*l+:8] <= raw_format_i.centred ? fold(offset) : offset;
        differences_q[8*l+:8] <= fold(
            raw_data_i[8*l+:8] - (known ? earlier[8*l+:8] : raw_format_i.zero_point)
        );
      end
      narrowed_q.code   <= raw_format_i.code;
      narrowed_q.widths <= raw_format_i.widths;
      narrowed_q.first  <= first_q;
      narrowed_q.last   <= raw_last_i;
    end
    if (narrowed_valid_q && raw_ready_o) begin
      {own_held_q, own_bits_q, own_width_q} <= {own_q, bits_in(own_q), own_width};
      differences_held_q <= differences_q;
      {difference_bits_q, difference_width_q} <= {bits_in(differences_q), difference_width};
      measured_q <= narrowed_q;
    end
    if (choose) begin
      group_field_o <= differ ? {1'b1, field_of(
          difference_width_q, difference_bits_q
      )} : {1'b0, field_of(
          own_width_q, own_bits_q
      )};
      group_code_o <= measured_q.code;
      group_widths_o <= measured_q.widths;
      group_last_o <= measured_q.last;
    end
  end

  group_history #(
      .Lanes    (Lanes),
      .MaxPeriod(MaxPeriod)
  ) u_history (
      .clk_i,
      .rst_ni,
      .period_i (raw_format_i.period),
      .slanted_i(raw_format_i.slanted),
      .zero_point_i(raw_format_i.zero_point),
      .step_i   (take),
      .last_i   (raw_last_i),
      .group_i  (raw_data_i),
      .known_o(known),
      .earlier_o(earlier)
  );

  width_detector #(
      .Columns(Lanes)
  ) u_own_width (
      .group_i (own_q),
      .signed_i(1'b0),
      .width_o (own_width)
  );

  width_detector #(
      .Columns(Lanes)
  ) u_difference_width (
      .group_i (differences_q),
      .signed_i(1'b0),
      .width_o (difference_width)
  );

  column_dealer #(
      .Lanes(Lanes)
  ) u_dealer (
      .clk_i,
      .rst_ni,
      .step_i (choose),
      .last_i (measured_q.last),
      .deal_i (measured_q.code != dovela_pkg::ValueCodePlain),
      .group_i(differ ? differences_held_q : own_held_q),
      .group_o
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_STREAM(group_is_held, group_valid_o, group_ready_i,
      {group_o, group_field_o, group_code_o, group_widths_o, group_last_o})
`endif
endmodule
