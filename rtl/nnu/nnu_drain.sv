// Feeds the activation unit a beat a clock: the slices of the NNU's steps, and between them the
// systolic array's sums. A step begins 8 clocks after its issue, when its accumulators are held.
module nnu_drain
  import dovela_pkg::*;
  import nnu_pkg::*;
#(
    parameter  int Units      = 4,
    parameter  int Lanes      = 4,
    localparam int ExtentBits = $clog2(8 * Units) + 1,
    localparam int SliceBits  = $clog2(2 * Units / Lanes),
    localparam int LaneBits   = $clog2(Lanes),
    localparam int RangeBits  = LaneBits + 3
) (
    input  logic                               clk_i,
    input  logic                               rst_ni,
    input  logic                               issue_valid_i,
    input  issued_step_t                       issue_i,
    input  logic             [  SliceBits-1:0] issue_last_slice_i,
    input  logic             [ ExtentBits-1:0] issue_low_i,
    input  logic             [ ExtentBits-1:0] issue_high_i,
    input  wire              [           47:0] held_a_i          [Units],
    input  wire              [           31:0] held_b_i          [Units],
    input  logic                               sums_valid_i,
    output logic                               sums_ready_o,
    input  logic             [   40*Lanes-1:0] sums_data_i,
    input  activation_step_t                   sums_step_i,
    input  logic             [            6:0] sums_parameter_i,
    input  logic             [AddressBits-1:0] sums_addr_i,
    input  logic             [     LaneBits:0] sums_count_i,
    input  logic                               sums_last_i,
    output logic                               beat_valid_o,
    output wire              [           47:0] beat_source_o     [Lanes],
    output activation_step_t                   beat_step_o,
    output step_route_t                        beat_route_o,
    output logic             [            6:0] beat_parameter_o,
    output logic             [  SliceBits-1:0] beat_slice_o,
    output logic             [   LaneBits-1:0] beat_lane_o,
    output logic             [AddressBits-1:0] beat_addr_o,
    output logic             [  RangeBits-1:0] beat_low_o,
    output logic             [  RangeBits-1:0] beat_high_o,
    output logic                               beat_ends_job_o,
    output logic                               beat_ends_sums_o
);
  localparam int UnitBits = $clog2(Units);
  localparam int QueueBits = $bits(issued_step_t) + SliceBits + 2 * ExtentBits;

  logic [7:2] issued_q;
  issued_step_t queued;
  logic [SliceBits-1:0] queued_last_slice;
  logic [ExtentBits-1:0] queued_low, queued_high;
  logic unused_ready, unused_valid;
  activation_step_t step_q;
  step_route_t route_q;
  logic active_q, wide_q, word_table_q, ends_job_q, ends_slice, last;
  logic [SliceBits-1:0] last_slice_q;
  logic [6:0] parameter_q;
  logic [AddressBits-1:0] addr_q;
  logic [ExtentBits-1:0] low_q, high_q;

  function automatic logic [RangeBits-1:0] bytes_of(input logic [LaneBits:0] lanes,
                                                    input logic [1:0] size);
    bytes_of = RangeBits'(lanes) << (size[1] ? 2'd2 : size);
  endfunction

  function automatic logic [ExtentBits-1:0] slice_bytes(input logic [1:0] size);
    slice_bytes = ExtentBits'(bytes_of((LaneBits + 1)'(Lanes), size));
  endfunction

  function automatic logic [RangeBits-1:0] within_slice(input logic [ExtentBits-1:0] bound,
                                                        input logic [1:0] size);
    within_slice = RangeBits'(bound < slice_bytes(size) ? bound : slice_bytes(size));
  endfunction

  function automatic logic [ExtentBits-1:0] beyond_slice(input logic [ExtentBits-1:0] bound,
                                                         input logic [1:0] size);
    beyond_slice = bound > slice_bytes(size) ? bound - slice_bytes(size) : '0;
  endfunction

  // A step comes in the clock after its issue, so at most 6 are on their way.
  stream_fifo #(
      .Width(QueueBits),
      .Depth(8)
  ) u_steps (
      .clk_i,
      .rst_ni,
      .in_valid_i (issue_valid_i),
      .in_ready_o (unused_ready),
      .in_data_i  ({issue_i, issue_last_slice_i, issue_low_i, issue_high_i}),
      .out_valid_o(unused_valid),
      .out_ready_i(issued_q[7]),
      .out_data_o ({queued, queued_last_slice, queued_low, queued_high})
  );

  assign ends_slice = !word_table_q || beat_lane_o == '1;
  assign last = ends_slice && beat_slice_o == last_slice_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) {active_q, issued_q} <= '0;
    else {active_q, issued_q} <= {issued_q[7] || (active_q && !last), issued_q[6:2], issue_valid_i};

    if (issued_q[7]) begin
      step_q <= queued.step;
      route_q <= queued.route;
      wide_q <= queued.wide;
      word_table_q <= queued.word_table;
      ends_job_q <= queued.ends_job;
      addr_q <= queued.addr;
      parameter_q <= queued.entry;
      last_slice_q <= queued_last_slice;
      low_q <= queued_low;
      high_q <= queued_high;
      {beat_slice_o, beat_lane_o} <= '0;
    end else if (active_q) begin
      beat_lane_o <= beat_lane_o + 1'b1;
      if (ends_slice) begin
        beat_slice_o <= beat_slice_o + 1'b1;
        parameter_q <= parameter_q + 1'b1;
        addr_q <= addr_q + AddressBits'(slice_bytes(step_q.size));
        low_q <= beyond_slice(low_q, step_q.size);
        high_q <= beyond_slice(high_q, step_q.size);
      end
    end
  end

  // The array's sums go to the data memory, and use no temporary.
  assign beat_route_o.to = active_q ? route_q.to : DestinationData;
  assign beat_route_o.from_temp = active_q && route_q.from_temp;
  assign beat_route_o.role = active_q ? route_q.role : TempRoleNone;
  assign beat_route_o.finish = active_q ? route_q.finish : StepFinishNone;
  assign beat_route_o.result = active_q ? route_q.result : '0;
  assign beat_route_o.source = active_q ? route_q.source : '0;
  assign beat_route_o.operand = active_q ? route_q.operand : '0;

  assign sums_ready_o = !active_q;
  assign beat_valid_o = active_q || sums_valid_i;
  assign beat_step_o = active_q ? step_q : sums_step_i;
  assign beat_parameter_o = active_q ? parameter_q : sums_parameter_i;
  assign beat_addr_o = active_q ? addr_q : sums_addr_i;
  assign beat_low_o = active_q ? within_slice(low_q, step_q.size) : '0;
  assign beat_high_o = active_q ? within_slice(
      high_q, step_q.size
  ) : bytes_of(
      sums_count_i, sums_step_i.size
  );
  assign beat_ends_job_o = active_q && last && ends_job_q;
  assign beat_ends_sums_o = !active_q && sums_last_i;

  // Narrow lane 2u is unit u's A, and 2u + 1 its B.
  for (genvar l = 0; l < Lanes; l++) begin : g_lane
    localparam logic [LaneBits-1:0] Lane = l;
    wire [47:0] sum = {{8{sums_data_i[40*l+39]}}, sums_data_i[40*l+:40]};
    wire [31:0] half = l % 2 == 0 ? 32'(held_a_i[{beat_slice_o, Lane[LaneBits-1:1]}]) :
        held_b_i[{beat_slice_o, Lane[LaneBits-1:1]}];
    wire [47:0] wide = held_a_i[UnitBits'({beat_slice_o, Lane})];
    wire [47:0] narrow = 48'(signed'(half));
    assign beat_source_o[l] = !active_q ? sum : wide_q ? wide : narrow;
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_ASSERT(step_queue_has_room, issue_valid_i, u_steps.in_ready_o)
  `DOVELA_ASSERT(a_due_step_is_queued, issued_q[7], u_steps.out_valid_o)
  `DOVELA_ASSERT(a_step_waits_for_the_one_before, issued_q[7] && active_q, last)
`endif
endmodule
