// Runs transfers, one at a time, and keeps the pointers to the ends of the blocks it has packed.
// done_o pulses once the data has landed, which for external memory means its write responses.
module dma_engine
  import dovela_pkg::*;
#(
    parameter  int BeatBytes = 16,
    localparam int RangeBits = $clog2(BeatBytes) + 1
) (
    input  logic                               clk_i,
    input  logic                               rst_ni,
    input  logic                               transfer_valid_i,
    output logic                               transfer_ready_o,
    input  dma_job_t                           job_i,
    output logic                               done_o,
    output logic                               corrupt_o,
    // The block to unpack.
    output logic                               span_valid_o,
    input  logic                               span_ready_i,
    output span_t                              span_o,
    input  logic                               beat_valid_i,
    output logic                               beat_ready_o,
    input  logic         [    8*BeatBytes-1:0] beat_data_i,
    input  logic                               beat_last_i,
    // Its groups, for the row buffer or for the NNU's memories.
    output logic                               rows_valid_o,
    input  logic                               rows_ready_i,
    output logic                               constants_valid_o,
    output load_target_e                       constants_target_o,
    output logic         [    8*BeatBytes-1:0] group_data_o,
    output logic         [    AddressBits-1:0] group_addr_o,
    output logic         [      RangeBits-2:0] group_low_o,
    output logic         [      RangeBits-1:0] group_high_o,
    // The rows to pack.
    output logic                               read_valid_o,
    output logic         [    AddressBits-1:0] read_addr_o,
    input  logic         [    8*BeatBytes-1:0] read_data_i,
    // Beats for the unified buffer, which is always ready, or for external memory.
    output logic                               unified_valid_o,
    output logic                               external_valid_o,
    input  logic                               external_ready_i,
    input  logic                               external_idle_i,
    output logic         [BeatAddressBits-1:0] write_address_o,
    output logic         [    8*BeatBytes-1:0] write_data_o,
    output logic         [      BeatBytes-1:0] write_strobe_o,
    output logic                               write_last_o
);
  typedef enum logic [2:0] {
    Idle,
    FindStart,
    FindEnd,
    Measure,
    Launch,
    Move,
    Land
  } state_e;

  state_e   state_q;
  dma_job_t job_q;
  logic [BeatCountBits-1:0] pointer, offset_q, beats_q;
  logic [BeatAddressBits-1:0] address;
  logic [8*BeatBytes-1:0] packed_data;
  logic [BeatBytes-1:0] packed_strobe;
  logic storing, caching, chained, group_valid, group_ready, group_last, unified;
  logic packed_valid, packed_ready, packed_last, packed_taken, stored, loaded, landed;

  assign storing = job_q.route == RouteStore;
  assign caching = job_q.route == RouteCache;
  assign chained = job_q.chain != ChainNone;
  assign transfer_ready_o = state_q == Idle;
  assign span_valid_o = state_q == Launch && !storing;
  assign span_o.place = job_q.block.span.place;
  assign span_o.start = offset_q;
  assign span_o.beats = beats_q;
  assign rows_valid_o = group_valid && job_q.route == RouteLoad;
  assign constants_valid_o = group_valid && job_q.route == RouteConstants;
  assign constants_target_o = job_q.target;
  assign group_ready = job_q.route != RouteLoad || rows_ready_i;
  assign packed_ready = !external_valid_o || external_ready_i;
  assign packed_taken = packed_valid && packed_ready;
  assign stored = packed_taken && packed_last;
  assign loaded = group_valid && group_ready && group_last;
  assign landed = !external_valid_o && external_idle_i;

  // FSM coverage finds a machine only in this form, with a reset that is active high.
  logic reset;
  assign reset = !rst_ni;
  always_ff @(posedge clk_i) begin
    if (reset) state_q <= Idle;
    else begin
      case (state_q)
        Idle:
        if (transfer_valid_i) state_q <= state_e'(job_i.chain == ChainNone ? Launch : FindStart);
        FindStart: state_q <= FindEnd;
        FindEnd: state_q <= Measure;
        Measure: state_q <= Launch;
        Launch: state_q <= state_e'(span_ready_i ? Move : Launch);
        Move: state_q <= state_e'((stored || loaded) ? Land : Move);
        Land: state_q <= state_e'(landed ? Idle : Land);
        default: ;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    done_o <= 1'b0;
    if (!rst_ni) begin
      unified_valid_o  <= 1'b0;
      external_valid_o <= 1'b0;
    end else begin
      unified_valid_o  <= (packed_taken && unified) || (group_valid && caching);
      external_valid_o <= (packed_taken && !unified) || !packed_ready;
      if (state_q == Idle && transfer_valid_i) begin
        job_q <= job_i;
        offset_q <= job_i.block.span.start;
        beats_q <= job_i.block.span.beats;
      end
      if (state_q == FindEnd && job_q.chain == ChainNext) offset_q <= pointer;
      if (state_q == Measure) beats_q <= pointer - offset_q;
      if (state_q == Move && packed_taken) offset_q <= offset_q + 1'b1;
      if (state_q == Land && landed) done_o <= 1'b1;
    end
    if (packed_taken) begin
      write_address_o <= address;
      write_data_o <= packed_data;
      write_strobe_o <= packed_strobe;
      write_last_o <= packed_last;
    end else if (group_valid && caching) begin
      write_address_o <= BeatAddressBits'(group_addr_o);
      write_data_o <= group_data_o;
      write_strobe_o <= '1;
    end
  end

  single_port_ram #(
      .Width(BeatCountBits),
      .Depth(PointerEntries)
  ) u_pointers (
      .clk_i,
      .addr_i      (job_q.pointer - $clog2(PointerEntries)'(state_q == FindStart)),
      .write_i     (state_q == Land && storing && chained),
      .write_data_i(offset_q),
      .read_i      (state_q == FindStart || state_q == FindEnd),
      .read_data_o (pointer)
  );

  place_address u_address (
      .place_i  (job_q.block.span.place),
      .offset_i (offset_q),
      .unified_o(unified),
      .address_o(address)
  );

  dma_loader #(
      .BeatBytes(BeatBytes)
  ) u_loader (
      .clk_i,
      .rst_ni,
      .start_i      (span_valid_o && span_ready_i),
      .job_i        (job_q),
      .beat_valid_i,
      .beat_ready_o,
      .beat_data_i,
      .beat_last_i,
      .group_valid_o(group_valid),
      .group_ready_i(group_ready),
      .group_data_o,
      .group_addr_o,
      .group_low_o,
      .group_high_o,
      .group_last_o (group_last),
      .corrupt_o
  );

  dma_storer #(
      .BeatBytes(BeatBytes)
  ) u_storer (
      .clk_i,
      .rst_ni,
      .start_i      (state_q == Launch && storing && span_ready_i),
      .job_i        (job_q),
      .read_valid_o,
      .read_addr_o,
      .read_data_i,
      .beat_valid_o (packed_valid),
      .beat_ready_i (packed_ready),
      .beat_data_o  (packed_data),
      .beat_strobe_o(packed_strobe),
      .beat_last_o  (packed_last)
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_ASSERT(the_reader_is_free, span_valid_o, span_ready_i)
  `DOVELA_STREAM(external_beat_is_held, external_valid_o, external_ready_i,
      {write_address_o, write_data_o, write_strobe_o, write_last_o})
  `DOVELA_STABLE(a_load_leaves_the_write_port_at_rest, state_q == Move && !storing && !caching,
      {write_address_o, write_data_o, write_strobe_o})
  `DOVELA_ASSERT(groups_belong_to_the_transfer, group_valid, state_q == Move && !storing)
  `DOVELA_ASSERT(beats_belong_to_the_transfer, packed_valid, state_q == Move && storing)
  `DOVELA_ASSERT(done_follows_the_write_responses, done_o, !external_valid_o && external_idle_i)
`endif
endmodule
