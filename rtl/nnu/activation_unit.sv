// Turns a slice of Lanes sums into stored words, a slice every clock, with a latency of 11.
// Nothing stalls it. `tag` travels with its slice; the digit in a name is a pipeline stage.
//
// The results are packed at the step's size and repeated to fill data_o. A slice routed to a
// temporary stays inside, and can be read 11 clocks after it entered. A word-table look-up serves
// only lane lane_i, so it takes a beat for each lane.
module activation_unit
  import dovela_pkg::*;
  import nnu_pkg::*;
#(
    parameter  int Lanes     = 4,
    parameter  int Slices    = 2,
    parameter  int TagBits   = 1,
    localparam int LaneBits  = $clog2(Lanes),
    localparam int SliceBits = $clog2(Slices)
) (
    input  logic                                 clk_i,
    input  logic                                 rst_ni,
    input  logic                                 valid_i,
    input  wire              [             47:0] source_i     [Lanes],
    input  activation_step_t                     step_i,
    input  step_route_t                          route_i,
    input  logic             [              6:0] parameter_i,
    input  logic             [    SliceBits-1:0] slice_i,
    input  logic             [     LaneBits-1:0] lane_i,
    input  logic             [      TagBits-1:0] tag_i,
    output logic                                 valid_o,
    output logic             [     32*Lanes-1:0] data_o,
    output logic             [      TagBits-1:0] tag_o,
    input  logic                                 load_valid_i,
    input  load_target_e                         load_target_i,
    input  logic             [LoadIndexBits-1:0] load_index_i,
    input  logic             [      8*Lanes-1:0] load_data_i
);
  localparam int TempBits = $clog2(Temporaries) + SliceBits;
  localparam int RowBits = $clog2(TableBytes / Lanes);

  logic [10:0] valid;
  logic [10:1] valid_q;
  logic to_temp;

  assign valid   = {valid_q, valid_i};
  assign to_temp = route_i.to == DestinationTemp;

  // Each stage's share of the step.
  operands_t given1_q;
  rounding_t rounding;
  finish_t finish0, finish9;
  logic floor6, even6, clamp6, clamp7_q, to_temp9;
  logic [2:0] rounding1_q;
  logic [31:0] low8_q, high8_q;
  logic [5:0] first2_q, first3_q, first4_q;
  logic [ 4:0] first_shift1_q;
  logic [30:0] first_mask5_q;
  logic [16:0] low6, high6, low7_q, high7_q;
  logic [LaneBits-1:0] lane9, lane10_q, bank10_q;
  logic lookup10_q, word_table10_q, to_temp10_q;
  logic [TempBits-1:0] result_temp10;
  logic [1:0] size10;

  assign finish0.count_zeros = to_temp && route_i.finish == StepFinishLeadingZeros;
  assign finish0.byte_table = step_i.lookup;
  assign finish0.word_table = to_temp && route_i.finish == StepFinishWordTable;

  assign rounding.first4 = first4_q;
  assign rounding.first_mask5 = first_mask5_q;
  assign rounding.floor6 = floor6;
  assign rounding.even6 = even6;
  assign rounding.clamp7 = clamp7_q;
  assign rounding.low7 = low7_q;
  assign rounding.high7 = high7_q;
  assign rounding.low8 = low8_q;
  assign rounding.high8 = high8_q;

  delay_line #(
      .Width(37),
      .Depth(6)
  ) u_stage6 (
      .clk_i,
      .enable_i(1'b1),
      .data_i({
        step_i.rounding == dovela_pkg::RoundingFloor,
        step_i.rounding == dovela_pkg::RoundingHalfEven,
        step_i.clamp,
        step_i.low,
        step_i.high
      }),
      .data_o({floor6, even6, clamp6, low6, high6})
  );

  delay_line #(
      .Width($bits(finish_t) + 1 + LaneBits),
      .Depth(9)
  ) u_stage9 (
      .clk_i,
      .enable_i(1'b1),
      .data_i  ({finish0, to_temp, lane_i}),
      .data_o  ({finish9, to_temp9, lane9})
  );

  delay_line #(
      .Width(TempBits + 2),
      .Depth(10)
  ) u_stage10 (
      .clk_i,
      .enable_i(1'b1),
      .data_i  ({route_i.result, slice_i, step_i.size}),
      .data_o  ({result_temp10, size10})
  );

  delay_line #(
      .Width(TagBits),
      .Depth(11)
  ) u_tag (
      .clk_i,
      .enable_i(1'b1),
      .data_i  (tag_i),
      .data_o  (tag_o)
  );

  wire [LaneBits+5:0] index9[Lanes];
  wire [31:0] table_word10[Lanes];
  wire [31:0] result10[Lanes];
  logic [LaneBits+5:0] word9;
  logic [31:0] word10;

  assign word9  = index9[lane9];
  assign word10 = table_word10[bank10_q];

  function automatic logic [32*Lanes-1:0] packed_results(input logic [1:0] size);
    logic [ 8*Lanes-1:0] bytes;
    logic [16*Lanes-1:0] halves;
    for (int l = 0; l < Lanes; l++) begin
      packed_results[32*l+:32] = result10[l];
      halves[16*l+:16] = 16'(result10[l]);
      bytes[8*l+:8] = 8'(result10[l]);
    end
    if (!size[1]) packed_results = size[0] ? {2{halves}} : {4{bytes}};
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni) {valid_o, valid_q} <= '0;
    else {valid_o, valid_q} <= valid;
    if (valid[10]) data_o <= packed_results(size10);
    if (valid[9]) begin
      lookup10_q <= finish9.byte_table;
      word_table10_q <= finish9.word_table;
      to_temp10_q <= to_temp9;
      lane10_q <= lane9;
      bank10_q <= word9[6+:LaneBits];
    end
    if (valid[7]) begin
      low8_q  <= clamp7_q ? 32'(signed'(low7_q)) : 32'h8000_0000;
      high8_q <= clamp7_q ? 32'(signed'(high7_q)) : 32'h7fff_ffff;
    end
    if (valid[6]) {clamp7_q, low7_q, high7_q} <= {clamp6, low6, high6};
    if (valid[4]) first_mask5_q <= ~({31{1'b1}} << first4_q[4:0]);
    if (valid[3]) first4_q <= first3_q;
    if (valid[2]) first3_q <= first2_q;
    if (valid[1]) begin
      if (rounding1_q == RoundingDouble) first2_q <= {1'b0, first_shift1_q};
      else first2_q <= rounding1_q == RoundingHalfAway ? '0 : '1;
    end
    if (valid[0]) begin
      given1_q.per_channel <= step_i.per_channel;
      given1_q.from_temp <= route_i.from_temp;
      given1_q.role <= route_i.role;
      given1_q.bias <= step_i.bias;
      given1_q.multiplier <= step_i.multiplier;
      given1_q.shift <= step_i.shift;
      given1_q.zero_point <= step_i.zero_point;
      rounding1_q <= step_i.rounding;
      first_shift1_q <= step_i.first_shift;
    end
  end

  // A load reaches every lane, so it has a clock of its own for the way.
  logic [ParameterPlanes-1:0] load_planes_q;
  logic [Lanes-1:0] load_tables_q;
  // With 32 lanes, a table's row needs only the low three bits.
  // verilator lint_off UNUSEDSIGNAL
  logic [LoadIndexBits-1:0] load_index_q;
  // verilator lint_on UNUSEDSIGNAL
  logic [8*Lanes-1:0] load_data_q;

  always_ff @(posedge clk_i) begin
    {load_planes_q, load_tables_q} <= '0;
    if (load_valid_i) begin
      if (load_target_i == LoadTargetParameters)
        load_planes_q <= ParameterPlanes'(1) << load_index_i[3:0];
      if (load_target_i == LoadTargetByteTable) load_tables_q <= '1;
      if (load_target_i == LoadTargetWordTable)
        load_tables_q <= Lanes'(1) << load_index_i[7:RowBits];
      {load_index_q, load_data_q} <= {load_index_i, load_data_i};
    end
  end

  for (genvar l = 0; l < Lanes; l++) begin : g_lane
    activation_lane #(
        .Lanes    (Lanes),
        .TempDepth(1 << TempBits)
    ) u_lane (
        .clk_i,
        .valid_i(valid[9:0]),
        .source0_i(source_i[l]),
        .read_parameter0_i(valid_i && step_i.per_channel),
        .parameter0_i(parameter_i),
        .read_temps0_i(valid_i && (route_i.from_temp || route_i.role != dovela_pkg::TempRoleNone)),
        .source_temp0_i({route_i.source, slice_i}),
        .operand_temp0_i({route_i.operand, slice_i}),
        .given1_i(given1_q),
        .rounding_i(rounding),
        .index9_o(index9[l]),
        .finish9_i(finish9),
        .word9_i(word9[5:0]),
        .lookup10_i(lookup10_q),
        .table_word10_o(table_word10[l]),
        .result10_o(result10[l]),
        .write_temp10_i(valid[10] && to_temp10_q && (!word_table10_q || lane10_q == LaneBits'(l))),
        .result_temp10_i(result_temp10),
        .takes_word10_i(word_table10_q),
        .word10_i(word10),
        .load_planes_i(load_planes_q),
        .load_entry_i(load_index_q[10:4]),
        .load_byte_i(load_data_q[8*l+:8]),
        .load_table_i(load_tables_q[l]),
        .load_row_i(load_index_q[RowBits-1:0]),
        .load_data_i(load_data_q)
    );
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // A word-table step reads and writes one lane a beat, and with over ten lanes its first writes
  // overlap its last reads. The beat that ends a job may have no step, and then uses no lane.
  // verilator coverage_off
  logic writes_a_used_lane;
  assign writes_a_used_lane = valid[10] && to_temp10_q && route_i.to != DestinationNone &&
      !(word_table10_q && to_temp && route_i.finish == StepFinishWordTable && lane_i != lane10_q);
  // verilator coverage_on

  // verilog_format: off
  `DOVELA_REQUIRE(lanes_are_a_power_of_two_from_four, $countones(Lanes) == 1 && Lanes >= 4)
  `DOVELA_ASSERT(a_source_is_not_read_as_it_is_written,
      valid_i && route_i.from_temp && writes_a_used_lane,
      {route_i.source, slice_i} != result_temp10)
  `DOVELA_ASSERT(an_operand_is_not_read_as_it_is_written,
      valid_i && route_i.role != TempRoleNone && writes_a_used_lane,
      {route_i.operand, slice_i} != result_temp10)
`endif
endmodule
