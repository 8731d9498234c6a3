// The unpacker gives the groups that the format reads from its beats, and flags no block that is
// of the right length: for any blocks in any formats, under any stalls. unpacker_rows follows the
// bits as far as the columns' readers, and unpacker_codes follows the groups from there.
module unpacker_proof
  import boveda_pkg::*;
  import stream_format_pkg::*;
(
    input logic                       clk_i,
    input logic                       reset_i,
    input logic                       block_valid_i,
    input dovela_pkg::format_t        block_format_i,
    input logic                [19:0] block_groups_i,
    input logic                       beat_valid_i,
    input group_t                     beat_data_i,
    input logic                       beat_last_i,
    input logic                       raw_ready_i,
    // The solver's choice of the bit and the group to follow.
    input logic                       pick_i,
    input logic                [ 1:0] column_i,
    input logic                [ 2:0] bit_i
);
  `define TRACKER u_unpacker.u_decoder.u_tracker
  `define DECODER u_unpacker.u_decoder

  logic rst_ni, block_ready_o, beat_ready_o, raw_valid_o, raw_last_o, error_o;
  logic
      step,
      open,
      begun,
      done,
      sound,
      checking,
      compared,
      groups_move,
      turns_over,
      idle,
      idle_q,
      second_q;
  group_t raw_data_o;
  place_t place;
  window_t window[Lanes];
  logic [3:0] length[Lanes];
  logic [4:0] tracked_length[Lanes];

  first_reset u_reset (
      .clk_i,
      .reset_i,
      .rst_no(rst_ni)
  );

  unpacker #(
      .Lanes    (Lanes),
      .BeatBytes(Lanes),
      .MaxPeriod(MaxPeriod)
  ) u_unpacker (
      .*
  );

  // After a block of the wrong length nothing is claimed, until the next reset.
  assign checking = rst_ni && sound;
  assign step = `TRACKER.step_i && !`DECODER.settle_q;

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    assign window[c] = window_t'(`DECODER.g_column[c].u_hilera.ahead_o);

    always_ff @(posedge clk_i) begin
      if (checking && step) same_length : assert (tracked_length[c] == length[c]);
    end
  end

  skew_contract u_contract (
      .clk_i,
      .rst_ni    (`TRACKER.rst_ni && sound),
      .group_i   (step),
      .start_i   (`TRACKER.start_i),
      .step_i    (`TRACKER.step_i),
      .reach_i   (`TRACKER.reach_i),
      .position_i(`TRACKER.position_o),
      .carrier_i (`TRACKER.carrier_o),
      .lagging_i (`TRACKER.lagging_o),
      .head_i    (`TRACKER.head_o),
      .tail_i    (`TRACKER.tail_o),
      .kept_o    (),
      .begun_o   (begun),
      .done_o    (done),
      .length_o  (tracked_length),
      .before_o  ()
  );

  unpacker_rows u_rows (
      .*,
      .step_i    (step),
      .open_i    (open),
      .place_i   (place),
      .window_i  (window),
      .length_i  (length),
      .begun_i   (begun),
      .done_i    (done),
      .sound_o   (sound),
      .compared_o(compared)
  );

  unpacker_codes u_codes (
      .*,
      .rst_ni  (checking),
      .step_i  (step),
      .window_i(window),
      .open_o  (open),
      .place_o (place),
      .length_o(length)
  );

  // Nothing moves, no group is on offer, and neither a block nor a beat of this block is wanted.
  assign groups_move = step || |u_codes.leaves[2:1] || raw_valid_o;
  assign turns_over = u_rows.wiping || u_rows.priming || u_rows.closing;
  assign idle = !block_ready_o && !groups_move && !turns_over && (u_rows.ended_q || !beat_ready_o);

  always_ff @(posedge clk_i) begin
    idle_q   <= rst_ni && idle;
    second_q <= rst_ni && (second_q || (raw_valid_o && raw_last_o));
  end

  always_comb begin
    if (checking) begin
      no_error : assert (!error_o);
      never_stuck : assert (!(idle_q && idle));
      next_block_follows : cover (compared && second_q);
      differences_restored : cover (u_unpacker.u_history.step_i && u_unpacker.differ_q);
    end
  end

  `undef TRACKER
  `undef DECODER
endmodule
