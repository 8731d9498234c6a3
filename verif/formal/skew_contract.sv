// What a skew_tracker promises, for as long as its user keeps to the terms. The tracker's proof
// asserts the promises. The packer's and the unpacker's assert the terms and assume the promises.
//
// The terms: a group moves a column at most 11 bits, no more than 9 fewer than any other, and no
// fewer at all if it lags. After a block's groups comes one step of any reach, then a start.
module skew_contract
  import boveda_pkg::*;
  import stream_format_pkg::*;
#(
    parameter bit Proving = 1'b0
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  group_i,            // this step is a group's
    // The tracker's ports.
    input  logic                  start_i,
    input  logic                  step_i,
    input  logic      [      4:0] reach_i   [Lanes],
    input  position_t             position_i[Lanes],
    input  logic      [Lanes-1:0] carrier_i,
    input  logic      [Lanes-1:0] lagging_i,
    input  byte_t                 head_i,
    input  row_t                  tail_i,
    output logic                  kept_o,             // the terms, since the reset
    output logic                  begun_o,            // a step since the start
    output logic                  done_o,             // the step after the groups
    output logic      [      4:0] length_o  [Lanes],
    output position_t             before_o  [Lanes]   // the latest step
);
  // The widest gap between two columns, and the rows from the tail to the head that it can span.
  localparam int GapBits = 180;
  localparam int SpanRows = 13;

  position_t old_q[Lanes];
  logic [Lanes-1:0] fair, near_head, past_tail, at_head, at_tail;
  logic promised;

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    position_t behind, from_tail, moved;

    assign length_o[c] = reach_i[c] - 5'(position_i[c][3:0]);
    assign before_o[c] = begun_o ? old_q[c] : position_i[c];
    assign behind = {head_i, 3'd0} - before_o[c];
    assign from_tail = before_o[c] - {tail_i, 4'd0};
    assign moved = position_i[c] - before_o[c];
    assign near_head[c] = behind < GapBits + 8 && (done_o || moved <= WindowBits);
    assign past_tail[c] = from_tail < GapBits + 16 && (begun_o || (from_tail == 0 && behind == 0));
    assign at_head[c] = behind < 8;
    assign at_tail[c] = from_tail < 16;

    always_comb begin
      fair[c] = length_o[c] <= WindowBits && reach_i[c] >= position_i[c][3:0];
      for (int d = 0; d < Lanes; d++) begin
        fair[c] &= length_o[d] <= length_o[c] + (lagging_i[c] ? 5'd0 : 5'd9);
      end
    end
  end

  // The head and the tail are exactly those of the positions before the latest step.
  assign promised = &near_head && &past_tail && |at_head && |at_tail && &carrier_i
                 && row_t'(rows_of(
      head_i
  ) - tail_i) <= SpanRows && (begun_o || !done_o);

  always_ff @(posedge clk_i) begin
    if (step_i) {begun_o, done_o} <= {1'b1, !group_i};
    if (step_i) old_q <= position_i;
    if (start_i || !rst_ni) {begun_o, done_o} <= '0;
    if ((step_i && done_o) || (group_i && !(step_i && !start_i && &fair))) kept_o <= 1'b0;
    if (!rst_ni) kept_o <= 1'b1;
  end

  always_comb begin
    if (rst_ni && Proving) promises : assert (!kept_o || promised);
    if (rst_ni && !Proving) terms : assert (kept_o);
    if (rst_ni && !Proving) relied_on : assume (!kept_o || promised);
  end
endmodule
