// The tracker keeps its side of skew_contract: columns stay close enough for the ring. Which
// columns lag depends only on the block's steps so far, so both ends of the codec agree on it.
module skew_tracker_proof
  import boveda_pkg::*;
  import stream_format_pkg::*;
(
    input logic                  clk_i,
    input logic                  reset_i,
    input logic                  start_i,
    input row_t                  origin_i,
    input logic                  step_i,
    input logic                  group_i,
    input logic [Lanes-1:0][4:0] reaches_i
);
  logic rst_ni, kept, begun, done;
  logic [4:0] reach_i[Lanes];
  position_t position_o[Lanes];
  logic [Lanes-1:0] lagging_o, carrier_o, lagging_q;
  byte_t head_o;
  row_t tail_o;
  logic [2:0] phase_q;

  first_reset u_reset (
      .clk_i,
      .reset_i,
      .rst_no(rst_ni)
  );

  skew_tracker #(.Columns(Lanes)) u_tracker (.*);

  skew_contract #(
      .Proving(1'b1)
  ) u_contract (
      .*,
      .position_i(position_o),
      .carrier_i (carrier_o),
      .lagging_i (lagging_o),
      .head_i    (head_o),
      .tail_i    (tail_o),
      .kept_o    (kept),
      .begun_o   (begun),
      .done_o    (done),
      .length_o  (),
      .before_o  ()
  );

  always_ff @(posedge clk_i) phase_q <= !rst_ni || start_i ? '0 : phase_q + step_i;

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    position_t position_q;
    logic signed [8:0] behind, widest;

    assign reach_i[c] = reaches_i[c];
    assign behind = {head_o, 3'd0} - position_o[c];
    // At a check, a column that is let off is at most 88 + 11 bits behind. A step adds 9.
    assign widest = lagging_o[c] ? 9'sd180 : 9'sd108 + 9'sd9 * $signed(9'(phase_q));

    always_ff @(posedge clk_i) begin
      if (step_i) position_q <= {position_o[c][8:4], 4'd0} + 9'(reach_i[c]);
      if (step_i && &phase_q) lagging_q[c] <= behind > dovela_pkg::SkewBits;
      if (start_i) {position_q, lagging_q[c]} <= {origin_i, 5'd0};
      if (!rst_ni) {position_q, lagging_q[c]} <= '0;
    end

    always_comb begin
      if (rst_ni && kept && !done) begin
        moves_by_its_reach : assert (position_o[c] == position_q);
        lags_by_the_rule : assert (lagging_o[c] == lagging_q[c] && u_tracker.phase_q == phase_q);
      end
    end

    for (genvar d = 0; d < Lanes; d++) begin : g_other
      logic signed [8:0] gap;

      assign gap = position_o[d] - position_o[c];
      always_comb if (rst_ni && kept && !done) within_reach : assert (gap <= widest && gap >= -180);
    end
  end

  always_comb begin
    if (rst_ni && kept && !done) begin
      far_behind_and_lagging : cover (lagging_o[1] && g_column[1].behind > 128);
    end
  end
endmodule
