// The AXI4 write channels: addressed beats in, bursts out. Beats up to one marked beat_last_i
// have consecutive addresses.
//
// A burst starts only when all its beats are here, so it can always be finished, and one outside
// the granted window never starts. With run_i low the burst under way ends and the rest is
// dropped. idle_o says that nothing is held and that every response has come.
module axi_writer
  import dovela_pkg::*;
#(
    parameter  int BeatBytes = 16,
    localparam int ByteBits  = $clog2(BeatBytes)
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic                         run_i,
    input  grant_t                       grant_i,
    input  logic                         beat_valid_i,
    output logic                         beat_ready_o,
    input  logic   [BeatAddressBits-1:0] beat_address_i,
    input  logic   [    8*BeatBytes-1:0] beat_data_i,
    input  logic   [      BeatBytes-1:0] beat_strobe_i,
    input  logic                         beat_last_i,
    output logic                         outside_o,
    output logic                         bus_error_o,
    output logic                         idle_o,
    output logic                         awvalid_o,
    input  logic                         awready_i,
    output logic   [        31:ByteBits] awaddr_o,
    output logic   [BurstLengthBits-1:0] awlen_o,
    output logic                         wvalid_o,
    input  logic                         wready_i,
    output logic   [    8*BeatBytes-1:0] wdata_o,
    output logic   [      BeatBytes-1:0] wstrb_o,
    output logic                         wlast_o,
    // A response is taken at once.
    input  logic                         bvalid_i,
    input  logic   [                1:0] bresp_i
);
  localparam int OpenBits = $clog2(OutstandingBursts) + 1;

  logic [BurstLengthBits-1:0] gathered_q, length;
  logic [OpenBits-1:0] open_q;
  logic [31:0] address;
  logic [9*BeatBytes:0] head;
  logic whole_q, sending_q, unused_ready, push, closes, allowed, launch, head_valid;

  // The queue holds two bursts: the one being sent, and the one being gathered.
  assign beat_ready_o = !whole_q;
  assign push = beat_valid_i && beat_ready_o;
  assign closes = beat_last_i || (&beat_address_i[BurstLengthBits-1:0]);
  assign launch = run_i && whole_q && allowed && !sending_q && !awvalid_o && !open_q[OpenBits-1];
  assign idle_o = open_q == '0 && !whole_q;
  assign wvalid_o = sending_q && head_valid;
  assign {wlast_o, wstrb_o, wdata_o} = wvalid_o ? head : '0;

  window_guard #(
      .BeatBytes(BeatBytes)
  ) u_guard (
      .clk_i,
      .enable_i(push),
      .grant_i,
      .address_i({
        beat_address_i[BeatAddressBits-1:BurstLengthBits],
        beat_address_i[BurstLengthBits-1:0] - gathered_q
      }),
      .length_i(gathered_q),
      .address_o(address),
      .length_o(length),
      .inside_o(allowed)
  );

  stream_fifo #(
      .Width(9 * BeatBytes + 1),
      .Depth(2 * BurstBeats)
  ) u_beats (
      .clk_i,
      .rst_ni     (rst_ni && (run_i || sending_q)),
      .in_valid_i (push),
      .in_ready_o (unused_ready),
      .in_data_i  ({closes, beat_strobe_i, beat_data_i}),
      .out_valid_o(head_valid),
      .out_ready_i(sending_q && wready_i),
      .out_data_o (head)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni || !run_i) begin
      gathered_q <= '0;
      whole_q <= 1'b0;
    end else begin
      if (push) gathered_q <= closes ? '0 : gathered_q + 1'b1;
      whole_q <= (push && closes) || (whole_q && !launch);
    end
    if (!rst_ni) begin
      sending_q <= 1'b0;
      awvalid_o <= 1'b0;
      awaddr_o <= '0;
      awlen_o <= '0;
      open_q <= '0;
    end else begin
      sending_q <= launch || (sending_q && !(wlast_o && wready_i));
      awvalid_o <= launch || (awvalid_o && !awready_i);
      open_q <= open_q + OpenBits'(launch) - OpenBits'(bvalid_i);
      if (launch) begin
        awaddr_o <= (32 - ByteBits)'(address >> ByteBits);
        awlen_o  <= length;
      end
    end
    outside_o   <= whole_q && !allowed;
    bus_error_o <= bvalid_i && bresp_i != '0;
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_ASSERT(beat_queue_has_room, push, u_beats.in_ready_o)
  // verilog_format: off
  `DOVELA_ASSERT(beats_are_consecutive, push && gathered_q != '0,
      (address - (32'(grant_i.image) << ImageAlignBits)) ==
       (32'(beat_address_i) - 32'(gathered_q)) * BeatBytes)
  `DOVELA_STREAM(address_is_held, awvalid_o, awready_i, {awaddr_o, awlen_o})
  `DOVELA_STREAM(data_is_held, wvalid_o, wready_i, {wlast_o, wstrb_o, wdata_o})
  `DOVELA_ASSERT(a_burst_has_all_its_beats, sending_q, head_valid)
  `DOVELA_ASSERT(burst_starts_in_the_window, awvalid_o, 32'(awaddr_o) * BeatBytes >= grant_i.low)
  `DOVELA_ASSERT(burst_ends_in_the_window, awvalid_o,
      (33'(awaddr_o) + 33'(awlen_o) + 1) * BeatBytes <= grant_i.high)
  `DOVELA_ASSERT(burst_is_inside_a_page, awvalid_o,
      (32'(awaddr_o[11:ByteBits]) + 32'(awlen_o)) * BeatBytes < 4096)
  `DOVELA_ASSERT(a_response_has_a_burst, bvalid_i, open_q != '0)
  `DOVELA_NEXT(no_burst_starts_outside_a_run, !run_i && !awvalid_o, !awvalid_o)
  `DOVELA_ASSERT(idle_means_no_burst_is_open, idle_o, !awvalid_o && !wvalid_o)
`endif
endmodule
