// Part of packer_proof. A bit that a column writes at position p comes out in that column, as bit
// p % 8 of beat p / 8; and a block's last beat is the last that any of its columns reaches.
// It follows one bit and one block's end, which the solver picks. Positions wrap, so all are
// compared as distances from the next row to be read.
module packer_rows
  import boveda_pkg::*;
  import stream_format_pkg::*;
(
    input  logic                     clk_i,
    input  logic                     rst_ni,
    input  logic                     beat_valid_o,
    input  logic                     beat_ready_i,
    input  group_t                   beat_data_o,
    input  logic                     beat_last_o,
    input  logic                     pick_i,
    input  logic      [         1:0] column_i,
    input  logic      [         3:0] bit_i,
    input  logic                     put_i,
    input  logic      [WordBits-1:0] bits_i      [Lanes],
    input  logic      [         4:0] length_i    [Lanes],
    input  position_t                before_i    [Lanes],
    input  logic                     begun_i,
    input  logic                     done_i,
    output logic                     compared_o
);
  `define TRACKER u_packer.u_encoder.u_tracker
  `define ENCODER u_packer.u_encoder

  logic flushing, waiting, closing, fetched, high, ends_low, ends_high, sent, following_q, value_q;
  logic in_beat, in_fetched, in_ring, of_closed_block, held;
  logic [1:0] column_q;
  logic [2:0] ends;
  position_t position[Lanes], address_q;
  byte_t head, block_end, beat_q, next_beat;
  row_t read, used, to_tail, to_end, to_bit;

  assign flushing = `ENCODER.state_q == 1;
  assign waiting = `ENCODER.state_q == 2;
  assign closing = `ENCODER.closing_q;
  assign fetched = `ENCODER.fetched_q;
  assign high = `ENCODER.high_q;
  assign ends_low = `ENCODER.ends_low_q;
  assign ends_high = `ENCODER.ends_high_q;
  assign read = `ENCODER.read_q;
  assign block_end = `ENCODER.end_q;
  assign position = `TRACKER.position_o;
  assign head = `TRACKER.head_o;

  assign used = rows_of(head) - read;
  assign to_tail = `TRACKER.tail_o - read;
  assign to_end = rows_of(block_end) - read;
  assign to_bit = address_q[8:4] - read;

  // Beats are numbered at the port. A block starts on a new row.
  assign sent = beat_valid_o && beat_ready_i;
  assign next_beat = (beat_q | byte_t'(beat_last_o)) + 1'b1;
  assign in_beat = beat_valid_o && address_q[8:3] == beat_q;
  assign in_fetched = fetched && to_bit == '1 && address_q[3] >= high;
  assign in_ring = following_q && !in_beat && !in_fetched;
  assign of_closed_block = closing && to_bit < to_end;
  assign compared_o = following_q && in_beat && sent;

  always_ff @(posedge clk_i) begin
    if (sent) beat_q <= next_beat;
    if (compared_o) following_q <= 1'b0;
    if (put_i && pick_i && !following_q && bit_i < length_i[column_i]) begin
      {following_q, column_q, value_q} <= {1'b1, column_i, bits_i[column_i][bit_i]};
      address_q <= position[column_i] + bit_i;
    end
    if (!rst_ni) {beat_q, following_q} <= '0;
  end

  // The tracker's head, after the step that follows the groups, is the block's end.
  same_order #(
      .Width   ($bits(byte_t)),
      .Capacity(3)
  ) u_ends (
      .clk_i,
      .rst_ni,
      .pick_i,
      .push_i    (`TRACKER.start_i),
      .pushed_i  (head),
      .pop_i     (sent && beat_last_o),
      .popped_i  (beat_q + 1'b1),
      .count_o   (ends),
      .compared_o()
  );

  stream_rule #(
      .Width(8 * Lanes + 1)
  ) u_rule (
      .clk_i,
      .rst_ni,
      .valid_i(beat_valid_o),
      .ready_i(beat_ready_i),
      .data_i ({beat_last_o, beat_data_o}),
      .held_o (held)
  );

  always_ff @(posedge clk_i) begin
    if (rst_ni && `TRACKER.start_i) begin
      next_block_on_next_row : assert (done_i && `TRACKER.origin_i == rows_of(head));
    end
  end

  always_comb begin
    if (rst_ni) begin
      beat_held : assert (held);
      same_bit :
      assert (!(following_q && in_beat) || beat_data_o[column_q][address_q[2:0]] == value_q);
    end
  end

  // The rest is the invariant: the order of the pointers, and where the end and the bit are.
  logic [2:0] ends_in_beat, ends_fetched;

  assign ends_in_beat = 3'(beat_valid_o && beat_last_o);
  assign ends_fetched = ends_in_beat + 3'(fetched && ends_high);

  always_comb begin
    if (rst_ni) begin
      legal_state : assert (`ENCODER.state_q != 3 && done_i == waiting && (begun_i || !flushing));
      in_order : assert (to_tail <= used && used <= RingRows);
      has_room : assert (waiting || !`ENCODER.room_q || used < RingRows);
      closed_rows : assert (!closing || (to_end != 0 && to_end <= to_tail));
      has_a_row : assert (!waiting || used > (closing ? to_end : '0));
      same_beat : assert ((beat_valid_o ? next_beat : beat_q) == {row_t'(read - fetched), high});
      half_sent :
      assert ((!high || (fetched && !ends_low)) && !(fetched && ends_low && !ends_high));
      ends_counted : assert (ends == ends_fetched + 3'(closing) && u_ends.place_q <= ends);
      if (u_ends.place_q != 0) begin
        end_kept :
        assert (u_ends.picked_q == (u_ends.place_q <= ends_in_beat ? byte_t'(beat_q + 1'b1) :
            u_ends.place_q <= ends_fetched ? byte_t'({read, 1'b0} - ends_low) : block_end));
      end
    end
  end

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    logic [WordBits-1:0] word, overflow, unfinished, in_ram, fetched_word;
    logic spilt, filled, mine;
    position_t to_position, written;
    row_t to_row, to_end_row;

    assign word = `ENCODER.g_column[c].u_hilera.row_o;
    assign overflow = WordBits'(`ENCODER.g_column[c].u_hilera.overflow_q);
    assign spilt = `ENCODER.g_column[c].u_hilera.filled_q;
    assign unfinished = position[c][3:0] == 0 ? '0 : spilt ? overflow : word;
    assign filled = `ENCODER.g_column[c].filled_q;
    assign in_ram = `ENCODER.g_column[c].u_ring.mem[4'(address_q[7:4]+1'b1)];
    assign fetched_word = `ENCODER.g_column[c].u_ring.read_data_o;
    assign to_position = position[c] - {read, 4'd0};
    assign to_row = to_position[8:4];
    assign written = (waiting ? before_i[c] : position[c]) - {read, 4'd0};
    assign to_end_row = `ENCODER.g_column[c].end_row_q - read;
    assign mine = rst_ni && following_q && column_q == c;

    always_comb begin
      if (rst_ni) begin
        rest_is_zero : assert (waiting || unfinished >> position[c][3:0] == '0);
        flushed :
        assert (!waiting || (position[c] == position_t'(before_i[c] + WordBits) && written < 256));
        last_group_has_bits : assert (!flushing || position[c] != before_i[c]);
        fills_a_free_row : assert (!filled || !begun_i || (to_row > to_tail && to_row <= RingRows));
        fills_no_closed_row : assert (!filled || begun_i || !(closing || in_ring));
      end
      if (mine && in_fetched) begin
        bit_fetched :
        assert (`ENCODER.written_q[c] && !(ends_low && address_q[3]) &&
            fetched_word[address_q[3:0]] == value_q);
      end
      if (mine && in_ring && of_closed_block) begin
        bit_before_end :
        assert (to_bit < to_end_row && to_end_row <= RingRows &&
            {to_bit, address_q[3]} < byte_t'(block_end - {read, 1'b0}));
        closed_bit_stored : assert (in_ram[address_q[3:0]] == value_q);
      end
      if (mine && in_ring && !of_closed_block) begin
        bit_written : assert ({to_bit, address_q[3:0]} < written && begun_i);
        if (to_bit == to_row)
          bit_unfinished :
          assert (unfinished[address_q[3:0]] == value_q);
          else if (filled && to_bit + 1'b1 == to_row)
            bit_in_word :
            assert (word[address_q[3:0]] == value_q);
            else bit_stored : assert (in_ram[address_q[3:0]] == value_q && to_bit < RingRows);
      end
    end
  end

  `undef TRACKER
  `undef ENCODER
endmodule
