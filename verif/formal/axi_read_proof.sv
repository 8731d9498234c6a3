// The read master keeps AXI's rules for any span, grant and stalls, and when it is stopped at any
// moment. A block_reader cuts the bursts, as in the chip. When idle it is owed no data.
module axi_read_proof
  import dovela_pkg::*;
#(
    parameter int BeatBytes = 8
) (
    input logic         clk_i,
    input logic         reset_i,
    input logic         run_i,
    input grant_t       grant_i,
    input logic         span_valid_i,
    input span_t        span_i,
    input logic         beat_ready_i,
    input logic         arready_i,
    input logic         rvalid_i,
    input logic   [1:0] rresp_i,
    input logic         rlast_i
);
  logic rst_ni, burst_valid, burst_ready, unified, response, response_last, idle;
  logic arvalid, rready;
  logic [31:$clog2(BeatBytes)] araddr;
  logic [BurstLengthBits-1:0] arlen;
  logic [$clog2(OutstandingBursts)+1:0] owed_q;
  logic [$clog2(OutstandingBursts):0] tags;
  burst_t burst;

  assign tags = {!u_dut.u_tags.in_ready_o, u_dut.u_tags.write_q - u_dut.u_tags.read_q};

  first_reset u_reset (
      .clk_i,
      .reset_i,
      .rst_no(rst_ni)
  );

  block_reader #(
      .BeatBytes(BeatBytes),
      .Depth    (4 * BurstBeats)
  ) u_cutter (
      .clk_i,
      .rst_ni,
      .span_valid_i,
      .span_ready_o    (),
      .span_i,
      .burst_valid_o   (burst_valid),
      .burst_ready_i   (burst_ready),
      .burst_unified_o (unified),
      .burst_o         (burst),
      .response_valid_i(response),
      .response_data_i ('0),
      .response_last_i (response_last),
      .beat_valid_o    (),
      .beat_ready_i,
      .beat_data_o     (),
      .beat_last_o     ()
  );

  axi_reader #(
      .BeatBytes(BeatBytes),
      .Clients  (1)
  ) u_dut (
      .clk_i,
      .rst_ni,
      .run_i,
      .grant_i,
      .burst_client_i   (burst_valid && !unified),
      .burst_ready_o    (burst_ready),
      .burst_i          (burst),
      .response_client_o(response),
      .response_data_o  (),
      .response_last_o  (response_last),
      .outside_o        (),
      .bus_error_o      (),
      .idle_o           (idle),
      .arvalid_o        (arvalid),
      .arready_i,
      .araddr_o         (araddr),
      .arlen_o          (arlen),
      .rvalid_i,
      .rready_o         (rready),
      .rdata_i          ('0),
      .rresp_i,
      .rlast_i
  );

  axi_address_rules #(
      .BeatBytes(BeatBytes)
  ) u_rules (
      .clk_i,
      .rst_ni,
      .valid_i(arvalid),
      .ready_i(arready_i),
      .addr_i (32'(araddr) * BeatBytes),
      .len_i  (8'(arlen))
  );

  always_ff @(posedge clk_i) begin
    owed_q <= rst_ni ? owed_q + (arvalid && arready_i) - (rvalid_i && rready && rlast_i) : '0;
  end

  always_comb begin
    if (rst_ni) begin
      answers_only_requests : assume (!rvalid_i || owed_q != '0);
      // Two lemmas, which the solver is slow to find by itself.
      open_is_owed : assert (u_dut.open_q == owed_q + arvalid);
      open_is_tagged : assert (u_dut.open_q == tags + rready && tags <= OutstandingBursts);
      idle_means_quiet : assert (!idle || (owed_q == '0 && !arvalid));
      stopped_with_bursts_open : cover (!run_i && owed_q == 2 && arvalid);
    end
  end
endmodule
