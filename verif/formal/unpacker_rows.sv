// Part of unpacker_proof. A column at position p is shown the bits from p on, where bit b of its
// byte in beat n has position 8n + b; and it waits until they have come or the block has ended.
// It follows one bit, which the solver picks. Positions wrap, so all are compared as distances
// from the tracker's tail.
module unpacker_rows
  import boveda_pkg::*;
  import stream_format_pkg::*;
(
    input  logic          clk_i,
    input  logic          rst_ni,
    input  logic          beat_valid_i,
    input  logic          beat_ready_o,
    input  group_t        beat_data_i,
    input  logic          beat_last_i,
    input  logic          pick_i,
    input  logic    [1:0] column_i,
    input  logic    [2:0] bit_i,
    input  logic          step_i,
    input  logic          open_i,
    input  place_t        place_i,
    input  window_t       window_i    [Lanes],
    input  logic    [3:0] length_i    [Lanes],
    input  logic          begun_i,
    input  logic          done_i,
    output logic          sound_o,              // every block so far ends in its codes' last beat
    output logic          compared_o
);
  `define TRACKER u_unpacker.u_decoder.u_tracker
  `define RING u_unpacker.u_decoder.u_ring
  `define DECODER u_unpacker.u_decoder

  logic checking, taken, finishing, ended_q, following_q, of_next_q, value_q;
  logic seeking, priming, decoding, settling, closing, wiping;
  logic [1:0] column_q;
  logic [Lanes-1:0] overruns, reaches_end, inside_end, near_end;
  position_t position[Lanes], to_position[Lanes], address_q, to_bit;
  byte_t beat_q, end_q, to_beat, to_end, to_head;
  row_t tail, origin_q, to_origin;

  assign checking = rst_ni && sound_o;
  assign taken = beat_valid_i && beat_ready_o;
  assign finishing = step_i && place_i.last;
  assign position = `TRACKER.position_o;
  assign tail = `TRACKER.tail_o;

  assign to_beat = beat_q - {tail, 1'b0};
  assign to_end = end_q - {tail, 1'b0};
  assign to_head = `TRACKER.head_o - {tail, 1'b0};
  assign to_origin = origin_q - tail;
  assign to_bit = address_q - {tail, 4'd0};
  assign compared_o = following_q && !of_next_q && step_i
                   && to_bit < to_position[column_q] + length_i[column_q];

  // Beats are numbered at the port, and a block starts on a new row. origin_q, ended_q and end_q
  // are of the block that the next group belongs to.
  always_ff @(posedge clk_i) begin
    if (finishing) {ended_q, of_next_q, origin_q} <= {2'b00, rows_of(end_q)};
    if (compared_o || (finishing && !of_next_q)) following_q <= 1'b0;
    if (taken) beat_q <= (beat_q | byte_t'(beat_last_i)) + 1'b1;
    if (taken && beat_last_i) {ended_q, end_q} <= {1'b1, byte_t'(beat_q + 1'b1)};
    if (taken && pick_i && !following_q) begin
      {following_q, of_next_q, column_q} <= {1'b1, ended_q && !finishing, column_i};
      {address_q, value_q} <= {beat_q, bit_i, beat_data_i[column_i][bit_i]};
    end
    if ((step_i && ended_q && |overruns) || (finishing && !(|reaches_end))) sound_o <= 1'b0;
    if (!rst_ni) {sound_o, ended_q, following_q, beat_q, origin_q} <= {3'b100, 11'd0};
  end

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    position_t to_next, ahead;

    assign to_position[c] = position[c] - {tail, 4'd0};
    assign to_next = to_position[c] + length_i[c];
    assign ahead = address_q - position[c];
    assign overruns[c] = to_next > {to_end, 3'd0};
    assign reaches_end[c] = to_next + (ended_q ? 9'd8 : 9'd0) > {ended_q ? to_end : to_beat, 3'd0};
    assign inside_end[c] = to_position[c] <= {to_end, 3'd0};
    assign near_end[c] = to_position[c] + 9'd8 > {to_end, 3'd0};

    always_ff @(posedge clk_i) begin
      if (checking && step_i) begin
        starts_at_origin :
        assert (begun_i != place_i.first && (begun_i || position[c] == {origin_q, 4'd0}));
        bits_have_come : assert (ended_q || to_position[c] + WindowBits <= {to_beat, 3'd0});
        if (following_q && !of_next_q && column_q == c && ahead < WindowBits) begin
          same_bit : assert (window_i[c][ahead[3:0]] == value_q);
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (checking && taken) one_end_at_a_time : assert (!(beat_last_i && ended_q));
  end

  // The rest is the invariant: the order of the pointers, and where the bit is.
  assign seeking  = `DECODER.state_q == 0;
  assign priming  = `DECODER.state_q == 1;
  assign decoding = `DECODER.state_q == 2;
  assign settling = `DECODER.settle_q;
  assign closing  = settling || `DECODER.check_q;
  assign wiping   = `RING.wiping_o;

  always_comb begin
    if (checking) begin
      legal_state : assert ((open_i ? priming || decoding : seeking) && !`DECODER.broken_q);
      closes_in_turn : assert (done_i == `DECODER.check_q && (!settling || (seeking && !done_i)));
      if (decoding)
        tracks_its_block :
        assert (!closing && begun_i != place_i.first);
        else tracks_last_block : assert (begun_i == closing && (seeking || place_i.first));
      same_origin : assert (`DECODER.origin_q == origin_q && (begun_i || tail == origin_q));
      same_ended : assert (`RING.ended_o == (ended_q || closing) && !(ended_q && closing));
      in_order : assert (to_beat <= 2 * RingRows && to_head <= to_beat);
      has_room : assert (!`RING.room_q || to_beat < 2 * RingRows);
      if (wiping) begin
        waits_for_wipe :
        assert (seeking && !begun_i && !ended_q && !following_q && beat_q == 0 && origin_q == 0
            && !`RING.room_q && !`DECODER.loaded_q
            && `RING.beats_q[5] && !`RING.beats_q[0]);
      end else begin
        same_beat : assert (`RING.beats_q == beat_q);
      end
      if (ended_q || closing) begin
        same_end : assert (`RING.end_o == end_q && !`RING.ragged_o);
        end_in_ring :
        assert (to_head <= to_end && to_end <= to_beat && rows_of(to_end) <= to_beat[5:1]);
        if (!done_i) codes_inside : assert (&inside_end);
      end
      if (closing)
        ends_with_codes :
        assert (origin_q == rows_of(end_q) && (settling ? |near_end : to_head == to_end));
      if (priming ? !ended_q : seeking && `DECODER.loaded_q) begin
        two_rows_loaded : assert (to_beat[5:1] >= to_origin + 2);
      end
      if (decoding && !ended_q && `DECODER.supplied_q) begin
        supplied : assert (to_beat[5:1] >= rows_of(to_head) + 3);
      end
      if (following_q) begin
        bit_has_come : assert (to_bit[8:3] < to_beat && (ended_q || !of_next_q));
        if (ended_q)
          bit_in_its_block :
          assert (of_next_q ? to_bit[8:4] >= rows_of(to_end) : to_bit[8:3] < to_end);
        if (!decoding) bit_after_origin : assert (to_bit[8:4] >= to_origin);
      end
    end
  end

  for (genvar c = 0; c < Lanes; c++) begin : g_reader
    logic [WordBits-1:0] in_ram, next, row;
    row_t rows_on;

    assign in_ram = `RING.g_column[c].u_ram.mem[address_q[7:4]];
    assign next = `DECODER.g_column[c].u_hilera.next_i;
    assign row = `DECODER.g_column[c].u_hilera.row_q;
    assign rows_on = address_q[8:4] - position[c][8:4];

    always_comb begin
      if (checking && decoding && !ended_q)
        two_rows_held : assert (to_beat[5:1] >= to_position[c][8:4] + 2);
      if (checking && following_q && column_q == c) begin
        bit_stored : assert (in_ram[address_q[3:0]] == value_q);
        if (!of_next_q && priming && to_bit[8:4] == to_origin)
          bit_primed : assert (next[address_q[3:0]] == value_q);
        if (!of_next_q && decoding) begin
          bit_ahead : assert (to_bit >= to_position[c]);
          if (rows_on == 0) bit_in_row : assert (row[address_q[3:0]] == value_q);
          if (rows_on == 1) bit_in_next : assert (next[address_q[3:0]] == value_q);
        end
      end
    end
  end

  `undef TRACKER
  `undef RING
  `undef DECODER
endmodule
