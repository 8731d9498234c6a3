// The packer's beats are a stream from which the format reads back the raw groups: for any blocks
// in any formats, under any stalls. packer_codes follows the groups as far as the columns'
// writers, and packer_rows follows the bits from there.
module packer_proof
  import boveda_pkg::*;
  import stream_format_pkg::*;
(
    input logic                            clk_i,
    input logic                            reset_i,
    input logic                            block_valid_i,
    input dovela_pkg::format_t             block_format_i,
    input logic                [     19:0] block_groups_i,
    input logic                            raw_valid_i,
    input group_t                          raw_data_i,
    input logic                            beat_ready_i,
    // The solver's choices: what follows each code in its column, and the bit to follow.
    input window_t             [Lanes-1:0] later_i,
    input logic                            pick_i,
    input logic                [      1:0] column_i,
    input logic                [      3:0] bit_i
);
  `define TRACKER u_packer.u_encoder.u_tracker
  `define ENCODER u_packer.u_encoder

  logic rst_ni, block_ready_o, raw_ready_o, beat_valid_o, beat_last_o;
  logic put, begun, done, compared, waiting, ends_a_block, codes_move, rows_move, idle, idle_q;
  group_t beat_data_o;
  logic [4:0] length[Lanes];
  logic [WordBits-1:0] bits[Lanes];
  position_t old_position[Lanes];

  first_reset u_reset (
      .clk_i,
      .reset_i,
      .rst_no(rst_ni)
  );

  packer #(
      .Lanes    (Lanes),
      .MaxPeriod(MaxPeriod)
  ) u_packer (
      .*
  );

  // State 0 is Code: the other step is the one after a block.
  assign put = `TRACKER.step_i && `ENCODER.state_q == 0;

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    assign bits[c] = `ENCODER.g_column[c].u_hilera.value_i;
  end

  skew_contract u_contract (
      .clk_i,
      .rst_ni    (`TRACKER.rst_ni),
      .group_i   (put),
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
      .length_o  (length),
      .before_o  (old_position)
  );

  packer_codes u_codes (
      .*,
      .put_i   (put),
      .bits_i  (bits),
      .length_i(length),
      .begun_i (begun)
  );

  packer_rows u_rows (
      .*,
      .put_i     (put),
      .bits_i    (bits),
      .length_i  (length),
      .before_i  (old_position),
      .begun_i   (begun),
      .done_i    (done),
      .compared_o(compared)
  );

  // Work is waiting, yet nothing moves and no beat is on its way to the port.
  assign waiting = `ENCODER.group_valid_i || ends_a_block;
  assign ends_a_block = `ENCODER.state_q != 0 || `ENCODER.closing_q
                     || (`ENCODER.coded_q && `ENCODER.last_q);
  assign codes_move = (`ENCODER.group_valid_i && `ENCODER.group_ready_o)
                   || `TRACKER.step_i || `TRACKER.start_i;
  assign rows_move = `ENCODER.g_column[0].u_ring.read_i || `ENCODER.fetched_q || beat_valid_o;
  assign idle = waiting && !codes_move && !rows_move;

  always_ff @(posedge clk_i) idle_q <= rst_ni && idle;

  always_comb begin
    if (rst_ni) begin
      never_stuck : assert (!(idle_q && idle));
      bit_in_last_beat : cover (compared && beat_last_o);
      differences_coded : cover (put && u_codes.field[3]);
    end
  end

  `undef TRACKER
  `undef ENCODER
endmodule
