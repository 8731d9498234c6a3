// The write master keeps AXI's rules for any beats, grant and stalls, and when it is stopped at
// any moment: each burst has the beats that its address announced, without waiting for a ready.
module axi_write_proof
  import dovela_pkg::*;
#(
    parameter int BeatBytes = 8
) (
    input logic                         clk_i,
    input logic                         reset_i,
    input logic                         run_i,
    input grant_t                       grant_i,
    input logic                         beat_valid_i,
    input logic   [BeatAddressBits-1:0] beat_address_i,
    input logic                         payload_i,
    input logic                         beat_last_i,
    input logic                         awready_i,
    input logic                         wready_i,
    input logic                         bvalid_i,
    input logic   [                1:0] bresp_i
);
  logic rst_ni, beat_ready_o, outside_o, bus_error_o, idle_o;
  logic awvalid_o, wvalid_o, wlast_o;
  logic [31:$clog2(BeatBytes)] awaddr_o;
  logic [ BurstLengthBits-1:0] awlen_o;
  logic [8*BeatBytes-1:0] wdata_o, beat_data_i;
  logic [BeatBytes-1:0] wstrb_o, beat_strobe_i;

  logic data_held, ran_q, continues_q, address_waits_q, announced, late_q;
  logic [BurstLengthBits-1:0] next_beat_q;
  logic [BurstLengthBits:0] beats_left_q, beats_left;
  logic [BurstLengthBits+1:0] stored, queued, gathered;
  logic [$clog2(OutstandingBursts):0] owed_q;  // bursts announced and not answered

  first_reset u_reset (
      .clk_i,
      .reset_i,
      .rst_no(rst_ni)
  );

  axi_writer #(.BeatBytes(BeatBytes)) u_dut (.*);

  axi_address_rules #(
      .BeatBytes(BeatBytes)
  ) u_rules (
      .clk_i,
      .rst_ni,
      .valid_i(awvalid_o),
      .ready_i(awready_i),
      .addr_i (32'(awaddr_o) * BeatBytes),
      .len_i  (8'(awlen_o))
  );

  stream_rule #(
      .Width(9 * BeatBytes + 1)
  ) u_data_rule (
      .clk_i,
      .rst_ni,
      .valid_i(wvalid_o),
      .ready_i(wready_i),
      .data_i ({wlast_o, wstrb_o, wdata_o}),
      .held_o (data_held)
  );

  assign {beat_strobe_i, beat_data_i} = {9 * BeatBytes{payload_i}};
  assign announced = awvalid_o && !address_waits_q;
  assign beats_left = announced ? awlen_o + 1 : beats_left_q;
  assign stored = {!u_dut.u_beats.in_ready_o, u_dut.u_beats.write_q - u_dut.u_beats.read_q};
  assign queued = stored + u_dut.head_valid;
  assign gathered = u_dut.whole_q ? u_dut.length + 1 : u_dut.gathered_q;

  always_ff @(posedge clk_i) begin
    ran_q <= run_i;
    address_waits_q <= rst_ni && awvalid_o && !awready_i;
    late_q <= rst_ni && beats_left != '0 && !wvalid_o;
    beats_left_q <= rst_ni ? beats_left - (wvalid_o && wready_i) : '0;
    owed_q <= rst_ni ? owed_q + announced - bvalid_i : '0;
    if (!rst_ni || !run_i) begin
      continues_q <= 1'b0;
    end else if (beat_valid_i && beat_ready_o) begin
      continues_q <= !beat_last_i;
      next_beat_q <= beat_address_i + 1'b1;
    end
  end

  always_comb begin
    if (rst_ni) begin
      consecutive : assume (!continues_q || beat_address_i[BurstLengthBits-1:0] == next_beat_q);
      restarts_when_idle : assume (ran_q || !run_i || idle_o);
      answers_whole_bursts : assume (!bvalid_i || owed_q > (address_waits_q || beats_left_q != '0));

      // Three lemmas, which the solver is slow to find by itself.
      open_is_owed : assert (u_dut.open_q == owed_q + announced);
      sending_is_owed : assert (u_dut.sending_q == (beats_left != '0));
      queue_adds_up : assert (!ran_q || queued == beats_left + gathered);

      beat_held : assert (data_held);
      one_burst_at_a_time : assert (!announced || beats_left_q == '0);
      beats_as_announced : assert (!wvalid_o || (beats_left != '0 && wlast_o == (beats_left == 1)));
      beats_come_unasked : assert (!late_q || wvalid_o);
      idle_means_quiet : assert (!idle_o || (owed_q == '0 && !awvalid_o && !wvalid_o));
      stopped_in_a_burst : cover (!run_i && !ran_q && wlast_o && awlen_o > 1 && owed_q == 2);
    end
  end
endmodule
