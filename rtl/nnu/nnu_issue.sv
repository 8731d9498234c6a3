// Lets an operation go when nothing can hold it up later: the row buffer takes its read, its row
// of the weight stream is here, and no earlier step is in its way. Everything after runs in fixed
// time, so the hazards are timers that start when a step is issued.
//
// The digit in a name is the clock after issue at which the signal holds its value.
module nnu_issue #(
    parameter  int Units    = 4,
    parameter  int BeatBits = 3,
    localparam int HalfBits = 8 * Units
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  op_valid_i,
    output logic                  op_ready_o,
    input  logic                  op_loads_i,
    input  logic                  op_streams_i,
    input  logic                  op_two_beats_i,
    input  logic                  op_waits_i,
    input  logic                  op_uses_weights_i,
    input  logic                  op_reads_temp_i,
    // It sends op_last_beat_i + 1 beats to the activation unit.
    input  logic                  op_drains_i,
    input  logic [  BeatBits-1:0] op_last_beat_i,
    input  logic                  op_word_table_i,
    input  logic                  op_writes_temp_i,
    input  logic                  op_writes_weights_i,
    output logic                  read_valid_o,
    input  logic                  read_ready_i,
    input  logic                  weight_valid_i,
    output logic                  weight_ready_o,
    input  logic [  HalfBits-1:0] weight_data_i,
    // Bit k: an operation was issued k clocks ago.
    output logic [           7:1] valid_o,
    output logic [2*HalfBits-1:0] stream1_o
);
  // Clocks after a step's beat during which its result cannot be read yet.
  localparam int TempClocks = 10;
  localparam int WriteClocks = 20;

  logic [BeatBits-1:0] beats_left_q;
  logic [TempClocks-1:0] temp_busy_q;
  logic [WriteClocks-1:0] write_busy_q;
  logic draining_q, word_table_q, weights_busy_q, has_half_q;
  logic beat_valid, wants_half, unblocked, issue, drain;
  logic [HalfBits-1:0] beat, low_q, high_q;

  assign wants_half = op_streams_i && op_two_beats_i && !has_half_q;
  assign unblocked = op_valid_i && !wants_half && (beat_valid || !op_streams_i) &&
      !(op_drains_i && draining_q) && !(op_reads_temp_i && temp_busy_q[0]) &&
      !(op_waits_i && write_busy_q[0]) && !(op_uses_weights_i && weights_busy_q);
  assign read_valid_o = unblocked && op_loads_i;
  assign issue = unblocked && (read_ready_i || !op_loads_i);
  assign drain = issue && op_drains_i;
  assign op_ready_o = issue;
  assign stream1_o = {high_q, low_q};

  always_ff @(posedge clk_i) begin
    if (op_valid_i && op_streams_i && beat_valid) begin
      high_q <= beat;
      if (!has_half_q) low_q <= beat;
    end

    if (!draining_q) {beats_left_q, word_table_q} <= {op_last_beat_i, op_word_table_i};
    else beats_left_q <= beats_left_q - 1'b1;

    if (!rst_ni) begin
      {valid_o, draining_q, temp_busy_q, write_busy_q, weights_busy_q, has_half_q} <= '0;
    end else begin
      valid_o <= {valid_o[6:1], issue};
      has_half_q <= !issue && (has_half_q || (op_valid_i && wants_half && beat_valid));
      draining_q <= draining_q ? beats_left_q != BeatBits'(1) : drain && op_last_beat_i != '0;
      // A later step follows an earlier one slice by slice, unless that one goes lane by lane.
      temp_busy_q <= (issue && op_writes_temp_i) || (draining_q && word_table_q) ?
          '1 : temp_busy_q >> 1;
      write_busy_q <= drain || draining_q ? '1 : write_busy_q >> 1;
      weights_busy_q <= (issue && op_writes_weights_i) || (weights_busy_q && write_busy_q[1]);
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
      .out_ready_i((op_valid_i && wants_half) || (issue && op_streams_i)),
      .out_data_o (beat)
  );
endmodule
