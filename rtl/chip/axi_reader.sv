// The AXI4 read channels: bursts in, beats back to the client that asked, in order.
//
// A burst outside the granted window never reaches the bus. With run_i low no new burst starts,
// and idle_o rises once those under way have ended.
module axi_reader
  import dovela_pkg::*;
#(
    parameter  int BeatBytes = 16,
    parameter  int Clients   = 2,
    localparam int ByteBits  = $clog2(BeatBytes)
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic                         run_i,
    input  grant_t                       grant_i,
    // One-hot; zero when nobody asks.
    input  logic   [        Clients-1:0] burst_client_i,
    output logic                         burst_ready_o,
    input  burst_t                       burst_i,
    output logic   [        Clients-1:0] response_client_o,
    output logic   [    8*BeatBytes-1:0] response_data_o,
    output logic                         response_last_o,
    output logic                         outside_o,
    output logic                         bus_error_o,
    output logic                         idle_o,
    output logic                         arvalid_o,
    input  logic                         arready_i,
    output logic   [        31:ByteBits] araddr_o,
    output logic   [BurstLengthBits-1:0] arlen_o,
    input  logic                         rvalid_i,
    output logic                         rready_o,
    input  logic   [    8*BeatBytes-1:0] rdata_i,
    input  logic   [                1:0] rresp_i,
    input  logic                         rlast_i
);
  logic [Clients-1:0] client_q, owner;
  logic last_q, owner_last, allowed, tag_ready, launch, beat;
  logic [31:0] address;
  logic [BurstLengthBits-1:0] length;
  logic [$clog2(OutstandingBursts):0] open_q;

  assign burst_ready_o = client_q == '0;
  assign launch = run_i && !burst_ready_o && allowed && tag_ready && !arvalid_o;
  assign beat = rvalid_i && rready_o;
  assign idle_o = open_q == '0;

  window_guard #(
      .BeatBytes(BeatBytes)
  ) u_guard (
      .clk_i,
      .enable_i (burst_ready_o && burst_client_i != '0),
      .grant_i,
      .address_i(burst_i.address),
      .length_i (burst_i.length),
      .address_o(address),
      .length_o (length),
      .inside_o (allowed)
  );

  stream_fifo #(
      .Width(Clients + 1),
      .Depth(OutstandingBursts)
  ) u_tags (
      .clk_i,
      .rst_ni,
      .in_valid_i (launch),
      .in_ready_o (tag_ready),
      .in_data_i  ({last_q, client_q}),
      .out_valid_o(rready_o),
      .out_ready_i(rvalid_i && rlast_i),
      .out_data_o ({owner_last, owner})
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      client_q <= '0;
      arvalid_o <= 1'b0;
      araddr_o <= '0;
      arlen_o <= '0;
      open_q <= '0;
    end else begin
      if (!run_i || launch) client_q <= '0;
      else if (burst_ready_o) client_q <= burst_client_i;
      arvalid_o <= launch || (arvalid_o && !arready_i);
      open_q <= open_q + $bits(open_q)'(launch) - $bits(open_q)'(beat && rlast_i);
      if (launch) begin
        araddr_o <= (32 - ByteBits)'(address >> ByteBits);
        arlen_o  <= length;
      end
    end
    if (burst_ready_o) last_q <= burst_i.last;
    outside_o <= !burst_ready_o && !allowed;
    bus_error_o <= beat && rresp_i != '0;
    response_client_o <= beat ? owner : '0;
    if (beat) begin
      response_data_o <= rdata_i;
      response_last_o <= owner_last && rlast_i;
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_ASSERT(client_is_one_hot, run_i && burst_client_i != '0, `DOVELA_ONE_HOT(burst_client_i))
  `DOVELA_ASSERT(a_beat_has_one_owner, beat, `DOVELA_ONE_HOT(owner))
  `DOVELA_STREAM(address_is_held, arvalid_o, arready_i, {araddr_o, arlen_o})
  `DOVELA_ASSERT(burst_starts_in_the_window, arvalid_o, 32'(araddr_o) * BeatBytes >= grant_i.low)
  `DOVELA_ASSERT(burst_ends_in_the_window, arvalid_o,
      (33'(araddr_o) + 33'(arlen_o) + 1) * BeatBytes <= grant_i.high)
  `DOVELA_ASSERT(burst_is_inside_a_page, arvalid_o,
      (32'(araddr_o[11:ByteBits]) + 32'(arlen_o)) * BeatBytes < 4096)
  `DOVELA_NEXT(no_burst_starts_outside_a_run, !run_i && !arvalid_o, !arvalid_o)
  `DOVELA_ASSERT(idle_means_no_burst_is_open, idle_o, !arvalid_o && !rready_o)
`endif
endmodule
