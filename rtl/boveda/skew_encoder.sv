// The packer's back. It codes each value into its column's stream, and sends a row, as two beats,
// once the last column has filled it. A group a clock, and two clocks between blocks.
module skew_encoder
  import boveda_pkg::*;
#(
    parameter int Columns = 16
) (
    input  logic                                    clk_i,
    input  logic                                    rst_ni,
    input  logic                                    group_valid_i,
    output logic                                    group_ready_o,
    input  logic                    [8*Columns-1:0] group_i,
    input  field_t                                  group_field_i,
    input  dovela_pkg::value_code_e                 group_code_i,
    input  logic                                    group_widths_i,
    input  logic                                    group_last_i,
    output logic                                    beat_valid_o,
    input  logic                                    beat_ready_i,
    output logic                    [8*Columns-1:0] beat_data_o,
    output logic                                    beat_last_o
);
  // After a block's last group, Flush writes each column's unfinished word. Close then hands the
  // block's end to the reading side, once that is done with the block before.
  typedef enum logic [1:0] {
    Code,
    Flush,
    Close
  } state_e;

  state_e state_q;
  book_t book, book_q;
  field_t next_field;
  position_t position[Columns];
  logic [4:0] reach[Columns];
  logic [Columns-1:0] lagging, carrier, written_q;
  logic [WordBits-1:0] stored[Columns];
  byte_t head, end_q;
  row_t tail, read_q, used;
  logic coded_q, widths_q, last_q, take, room_q, put, flush, close, closing_q;
  logic fetch, fetched_q, high_q, ends_low_q, ends_high_q, send, sent_row, final_row;

  assign book = book_of(group_code_i, group_field_i[2:0]);
  assign used = rows_of(head) - read_q;
  // A group carries the next one's field, so it waits for that group.
  assign put = state_q == Code && coded_q && room_q && (last_q || !widths_q || group_valid_i);
  assign next_field = last_q ? '0 : group_field_i;
  assign flush = state_q == Flush && room_q;
  assign close = state_q == Close && !closing_q;
  assign group_ready_o = !coded_q || put;
  assign take = group_valid_i && group_ready_o;

  assign send = fetched_q && (!beat_valid_o || beat_ready_i);
  assign sent_row = send && (high_q || ends_low_q);
  assign fetch = (closing_q || (state_q != Close && read_q != tail)) && (!fetched_q || sent_row);
  assign final_row = closing_q && read_q + 1'b1 == rows_of(end_q);

  // FSM coverage finds a machine only in this form, with a reset that is active high.
  logic reset;
  assign reset = !rst_ni;
  always_ff @(posedge clk_i) begin
    if (reset) state_q <= Code;
    else begin
      case (state_q)
        Code: state_q <= state_e'((put && last_q) ? Flush : Code);
        Flush: state_q <= state_e'(flush ? Close : Flush);
        Close: state_q <= state_e'(close ? Code : Close);
        default: ;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      read_q <= '0;
      {coded_q, closing_q, fetched_q, high_q, beat_valid_o} <= '0;
    end else begin
      if (fetch) read_q <= read_q + 1'b1;
      if (send) high_q <= !sent_row;
      coded_q <= take || !group_ready_o;
      closing_q <= close || (closing_q && !(fetch && final_row));
      fetched_q <= fetch || (fetched_q && !sent_row);
      beat_valid_o <= send || (beat_valid_o && !beat_ready_i);
    end
    // A step may take the head one row further.
    room_q <= put ? (used < row_t'(RingRows - 1)) : (used < row_t'(RingRows));
    if (take) {book_q, widths_q, last_q} <= {book, group_widths_i, group_last_i};
    if (close) end_q <= head;
    if (fetch) {ends_low_q, ends_high_q} <= {final_row && end_q[0], final_row};
    if (send) begin
      for (int c = 0; c < Columns; c++) begin
        beat_data_o[8*c+:8] <= written_q[c] ? 8'(stored[c] >> {high_q, 3'd0}) : '0;
      end
      beat_last_o <= sent_row && ends_high_q;
    end
  end

  for (genvar c = 0; c < Columns; c++) begin : g_column
    code_bits_t code_q;
    logic [StepBits-1:0] bits;
    logic [WordBits-1:0] word;
    logic carries, fills, filled_q;
    row_t row, end_row_q;

    assign row = row_t'(position[c] >> 4);
    assign carries = widths_q && carrier[c];
    assign fills = reach[c] >= 5'(WordBits);

    // Left unknown between steps, which costs no gates and spares the simulator the work.
    always_comb begin
      {bits, reach[c]} = 'x;
      if (put || flush) begin
        bits = state_q != Code ? '0 : carries ? {code_q, next_field[c%4]} : StepBits'(code_q);
        reach[c] = state_q != Code ? (5'(4'(position[c])) | 5'(WordBits)) :
            5'(4'(position[c])) + 5'(length_of(book_q, code_q[2:0] | {3{lagging[c]}})) +
            5'(carries);
      end
    end

    always_ff @(posedge clk_i) begin
      if (take) code_q <= code_of(book, group_i[8*c+:8]);
      filled_q <= (put || flush) && fills;
      if (close) end_row_q <= row;
      // Past a column's own end, the ring holds stale words; the block gets zeros there.
      if (fetch) written_q[c] <= !closing_q || row_t'(read_q - end_row_q) >= row_t'(RingRows);
    end

    hilera_writer #(
        .Bits(WordBits),
        .ValueBits(StepBits)
    ) u_hilera (
        .clk_i,
        .write_i (put || flush),
        .value_i (bits),
        .offset_i(4'(position[c])),
        .fills_i (fills),
        .row_o   (word)
    );

    // A word goes in once the column has moved on, so each row sits at the next row's address.
    ram #(
        .Width(WordBits),
        .Depth(RingRows)
    ) u_ring (
        .clk_i,
        .write_i     (filled_q),
        .write_addr_i(row[3:0]),
        .write_data_i(word),
        .read_i      (fetch),
        .read_addr_i (read_q[3:0] + 1'b1),
        .read_data_o (stored[c])
    );
  end

  skew_tracker #(
      .Columns(Columns)
  ) u_tracker (
      .clk_i,
      .rst_ni,
      .start_i   (close),
      .origin_i  (rows_of(head)),
      .step_i    (put || flush),
      .reach_i   (reach),
      .position_o(position),
      .lagging_o (lagging),
      .carrier_o (carrier),
      .head_o    (head),
      .tail_o    (tail)
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_ASSERT(the_ring_does_not_overflow, put || flush, used <= row_t'(RingRows))
  `DOVELA_STREAM(beat_is_held, beat_valid_o, beat_ready_i, {beat_last_o, beat_data_o})
`endif
endmodule
