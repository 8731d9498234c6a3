// Part of unpacker_proof. Whatever bits the columns' readers show at each step, the groups at the
// port are those that the format reads from them, in order.
module unpacker_codes
  import boveda_pkg::*;
  import stream_format_pkg::*;
(
    input  logic                       clk_i,
    input  logic                       rst_ni,
    input  logic                       block_valid_i,
    input  logic                       block_ready_o,
    input  dovela_pkg::format_t        block_format_i,
    input  logic                [19:0] block_groups_i,
    input  logic                       raw_valid_o,
    input  logic                       raw_ready_i,
    input  group_t                     raw_data_o,
    input  logic                       raw_last_o,
    input  logic                       pick_i,
    input  logic                       step_i,
    input  window_t                    window_i      [Lanes],
    output logic                       open_o,
    output place_t                     place_o,
    output logic                [ 3:0] length_o      [Lanes]
);
  `define HISTORY u_unpacker.u_history
  `define DECODER u_unpacker.u_decoder

  // Groups pass from the rings through these stages. Restored only keeps the latest one's place.
  localparam int Ring = 0, Found = 1, Undealt = 2, Restored = 3;

  typedef struct packed {
    group_t     values;
    logic [3:0] field;
  } note_t;

  logic [Restored:Ring] full, leaves;
  place_t place[Restored+1];
  note_t note[Restored+1];
  logic [19:0] left;
  logic [1:0] buffered;
  logic held;
  group_t earlier, by_lane, raw;

  assign leaves = {1'b1, `HISTORY.step_i, u_unpacker.u_dealer.step_i, step_i};
  assign {open_o, place_o} = {full[Ring], place[Ring]};
  assign by_lane = undealt(note[Undealt].values, place[Undealt]);
  assign raw = restored(by_lane, note[Undealt].field[3], earlier, place[Undealt].format);

  block_source u_source (
      .clk_i,
      .rst_ni,
      .open_i  (block_valid_i && block_ready_o),
      .format_i(block_format_i),
      .groups_i(block_groups_i),
      .step_i,
      .open_o  (full[Ring]),
      .left_o  (left),
      .place_o (place[Ring])
  );

  format_reader u_reader (
      .clk_i,
      .rst_ni,
      .step_i,
      .place_i  (place[Ring]),
      .window_i,
      .lagging_i(`DECODER.u_tracker.lagging_o),
      .field_o  (note[Ring].field),
      .values_o (note[Ring].values),
      .length_o
  );

  for (genvar s = Found; s <= Restored; s++) begin : g_stage
    block_stage #(
        .note_t(note_t)
    ) u_stage (
        .clk_i,
        .rst_ni,
        .full_i (full[s-1]),
        .place_i(place[s-1]),
        .note_i (note[s-1]),
        .push_i (leaves[s-1]),
        .pop_i  (leaves[s]),
        .full_o (full[s]),
        .place_o(place[s]),
        .note_o (note[s])
    );

    always_comb begin
      if (rst_ni && full[s]) first_is_itself : assert (!place[s].first || !note[s].field[3]);
    end
  end

  history_model u_history (
      .clk_i,
      .rst_ni,
      .step_i    (leaves[Undealt]),
      .last_i    (place[Undealt].last),
      .group_i   (raw),
      .place_i   (place[Restored]),
      .earlier_o (earlier),
      .earlier_i (`HISTORY.earlier_o),
      .previous_i(`HISTORY.previous_q),
      .stored_i  (`HISTORY.u_ram.read_data_o),
      .top_byte_i(`HISTORY.top_byte_q),
      .count_i   (`HISTORY.count_q),
      .known_i   (`HISTORY.known_o),
      .ram_i     (`HISTORY.u_ram.mem)
  );

  same_order #(
      .Width(8 * Lanes + 1)
  ) u_order (
      .clk_i,
      .rst_ni,
      .pick_i,
      .push_i    (leaves[Undealt]),
      .pushed_i  ({place[Undealt].last, raw}),
      .pop_i     (raw_valid_o && raw_ready_i),
      .popped_i  ({raw_last_o, raw_data_o}),
      .count_o   (buffered),
      .compared_o()
  );

  stream_rule #(
      .Width(8 * Lanes + 1)
  ) u_rule (
      .clk_i,
      .rst_ni,
      .valid_i(raw_valid_o),
      .ready_i(raw_ready_i),
      .data_i ({raw_last_o, raw_data_o}),
      .held_o (held)
  );

  always_comb if (rst_ni) group_held : assert (held);

  // The rest is the invariant: what each stage holds.
  always_comb begin
    if (rst_ni) begin
      same_stages : assert (full[Undealt:Found] == {u_unpacker.valid_q, `DECODER.codes_valid_o});
      same_turn : assert (u_unpacker.u_dealer.count_q == number_after(place[Undealt]));
      field_implied :
      assert (note[Ring].field == dovela_pkg::FullWidthField || (open_o && !place_o.first));
      same_buffered :
      assert (raw_valid_o == (buffered != 0) && u_unpacker.u_output.in_ready_o == (buffered < 2));
      picked_in_buffer : assert (u_order.place_q <= buffered);
      if (u_order.place_q == 1)
        picked_at_port : assert (u_order.picked_q == {raw_last_o, raw_data_o});
      if (u_order.place_q == 2)
        picked_spare : assert (u_order.picked_q == u_unpacker.u_output.spare_q);
    end
    if (rst_ni && open_o) begin
      same_format : assert (`DECODER.format_q == place_o.format);
      same_left : assert (`DECODER.left_q == left && `DECODER.last_q == place_o.last);
      same_field : assert (`DECODER.field_q == note[Ring].field);
    end
    if (rst_ni && full[Found]) begin
      found_format : assert (`DECODER.codes_format_o == place[Found].format);
      found_last : assert (`DECODER.codes_last_o == place[Found].last);
      found_differ : assert (`DECODER.codes_differ_o == note[Found].field[3]);
      same_book :
      assert (`DECODER.codes_book_o == book_of(place[Found].format.code, note[Found].field[2:0]));
    end
    if (rst_ni && full[Undealt]) begin
      undealt_right : assert (u_unpacker.u_dealer.group_o == by_lane);
      undealt_differ : assert (u_unpacker.differ_q == note[Undealt].field[3]);
      undealt_last : assert (u_unpacker.last_q == place[Undealt].last);
      folded_right :
      assert (u_unpacker.folded_q == (u_unpacker.differ_q || place[Undealt].format.centred));
      undealt_slant : assert (u_unpacker.slanted_q == place[Undealt].format.slanted);
      undealt_period : assert (u_unpacker.period_q == place[Undealt].format.period);
      undealt_zero : assert (u_unpacker.zero_point_q == place[Undealt].format.zero_point);
    end
  end

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    symbol_t symbol;

    assign symbol = parsed(place[Found].format.code, note[Found].field[2:0], `DECODER.codes_o[c]);
    always_comb
      if (rst_ni && full[Found]) code_right : assert (symbol.value == note[Found].values[c]);
  end

  `undef HISTORY
  `undef DECODER
endmodule
