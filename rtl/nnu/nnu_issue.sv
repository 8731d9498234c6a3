// Lets an operation go when nothing can hold it up later: the row buffer takes its read, its row
// of the weight stream is here, and no earlier step is in its way. Everything after runs in fixed
// time, so the hazards are timers that start when a step is issued.
//
// The digit in a name is the clock after issue at which the signal holds its value.
module nnu_issue
  import nnu_pkg::*;
#(
    parameter  int Units    = 4,
    parameter  int BeatBits = 3,
    localparam int HalfBits = 8 * Units
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  op_valid_i,
    output logic                  op_ready_o,
    input  needs_t                op_needs_i,
    // If it drains, it sends op_last_beat_i + 1 beats to the activation unit.
    input  logic   [BeatBits-1:0] op_last_beat_i,
    output logic                  read_valid_o,
    input  logic                  read_ready_i,
    input  logic                  weight_valid_i,
    output logic                  weight_ready_o,
    input  logic   [HalfBits-1:0] weight_data_i,
    // Bit k: an operation was issued k clocks ago.
    output logic   [         7:1] valid_o,
    // A beat left the stream a clock ago, and whether it is the second of its row.
    output logic                  beat_valid1_o,
    output logic                  beat_second1_o,
    output logic   [HalfBits-1:0] beat1_o
);
  // Clocks after a step's beat during which its result cannot be read yet.
  localparam int TempClocks = 10;
  localparam int WriteClocks = 20;

  logic [BeatBits-1:0] beats_left_q;
  logic [TempClocks-1:0] temp_busy_q;
  logic [WriteClocks-1:0] write_busy_q;
  logic draining_q, word_table_q, weights_busy_q, has_half_q;
  logic beat_valid, beat_ready, wants_half, unblocked, issue, drain;
  logic [HalfBits-1:0] beat;

  assign wants_half = op_needs_i.streams && op_needs_i.two_beats && !has_half_q;
  assign unblocked = op_valid_i && !wants_half && (beat_valid || !op_needs_i.streams) &&
      !(op_needs_i.drains && draining_q) && !(op_needs_i.reads_temp && temp_busy_q[0]) &&
      !(op_needs_i.waits && write_busy_q[0]) && !(op_needs_i.uses_weights && weights_busy_q);
  assign read_valid_o = unblocked && op_needs_i.loads;
  assign issue = unblocked && (read_ready_i || !op_needs_i.loads);
  assign drain = issue && op_needs_i.drains;
  assign op_ready_o = issue;
  assign beat_ready = (op_valid_i && wants_half) || (issue && op_needs_i.streams);

  always_ff @(posedge clk_i) begin
    if (op_valid_i && op_needs_i.streams && beat_valid) beat1_o <= beat;
    {beat_valid1_o, beat_second1_o} <= {beat_valid && beat_ready, has_half_q};

    if (!draining_q) {beats_left_q, word_table_q} <= {op_last_beat_i, op_needs_i.word_table};
    else beats_left_q <= beats_left_q - 1'b1;

    if (!rst_ni) begin
      {valid_o, draining_q, temp_busy_q, write_busy_q, weights_busy_q, has_half_q} <= '0;
    end else begin
      valid_o <= {valid_o[6:1], issue};
      has_half_q <= !issue && (has_half_q || (op_valid_i && wants_half && beat_valid));
      draining_q <= draining_q ? (beats_left_q != BeatBits'(1)) : (drain && op_last_beat_i != '0);
      // A later step follows an earlier one slice by slice, unless that one goes lane by lane.
      temp_busy_q <= ((issue && op_needs_i.writes_temp) || (draining_q && word_table_q)) ?
          '1 : (temp_busy_q >> 1);
      write_busy_q <= (drain || draining_q) ? '1 : (write_busy_q >> 1);
      weights_busy_q <= (issue && op_needs_i.writes_weights) || (weights_busy_q && write_busy_q[1]);
    end
  end

  skid_buffer #(
      .Width(HalfBits)
  ) u_stream (
      .clk_i,
      .rst_ni,
      .in_valid_i (weight_valid_i),
      .in_ready_o (weight_ready_o),
      .in_data_i  (weight_data_i),
      .out_valid_o(beat_valid),
      .out_ready_i(beat_ready),
      .out_data_o (beat)
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_ASSERT(an_issue_has_its_read, issue && op_needs_i.loads, read_valid_o && read_ready_i)
  `DOVELA_ASSERT(an_issue_has_its_weights, issue && op_needs_i.streams,
      beat_valid && (has_half_q || !op_needs_i.two_beats))
`endif
endmodule
