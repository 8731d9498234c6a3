// The decoder after the width detector and the encoder is the identity, for any groups, signed or
// not, with flushes anywhere and stalls on all four streams.
module codec_proof #(
    parameter  int Columns   = 2,
    parameter  int Bits      = 4,
    localparam int GroupBits = Columns * Bits
) (
    input logic                 clk_i,
    input logic                 reset_i,
    input logic                 valid_i,
    input logic [GroupBits-1:0] group_i,
    input logic                 signed_i,
    input logic                 flush_i,
    input logic                 rows_flow_i,
    input logic                 widths_flow_i,
    input logic                 ready_i
);
  localparam int WidthBits = $clog2(Bits);
  // A row waits for at most Bits groups, and the next row's first group may come meanwhile.
  localparam int Notes = Bits + 1;

  // Widths travel apart from the rows. Only the checks read a note's group.
  typedef struct packed {
    logic [GroupBits-1:0] group;
    logic [WidthBits-1:0] width;
    logic                 is_signed;
    logic                 flush;
  } note_t;

  logic rst_ni, encoder_ready, push, row_valid, row_ready, width_valid, width_ready, pop;
  logic valid, last, due_q, straddled_q;
  logic [WidthBits-1:0] width;
  logic [GroupBits-1:0] row, group;
  note_t notes_q[Notes], expected_q;
  logic [$clog2(Notes+1)-1:0] count_q;

  first_reset u_reset (
      .clk_i,
      .reset_i,
      .rst_no(rst_ni)
  );

  width_detector #(
      .Columns(Columns),
      .Bits   (Bits)
  ) u_width_detector (
      .group_i,
      .signed_i,
      .width_o(width)
  );

  encoder #(
      .Columns(Columns),
      .Bits   (Bits)
  ) u_encoder (
      .clk_i,
      .rst_ni,
      .group_valid_i(valid_i && count_q != Notes),
      .group_ready_o(encoder_ready),
      .group_i,
      .width_i      (width),
      .flush_i,
      .row_valid_o  (row_valid),
      .row_ready_i  (row_ready && rows_flow_i),
      .row_o        (row),
      .row_last_o   ()
  );

  assign push = valid_i && count_q != Notes && encoder_ready;
  assign width_valid = count_q != '0 && widths_flow_i;
  assign pop = width_valid && width_ready;

  always_ff @(posedge clk_i) begin
    count_q <= rst_ni ? count_q + push - pop : '0;
    due_q   <= rst_ni && (pop || (due_q && !ready_i));
    if (pop) begin
      expected_q <= notes_q[0];
      for (int i = 1; i < Notes; i++) notes_q[i-1] <= notes_q[i];
    end
    if (push) notes_q[count_q-pop] <= {group_i, width, signed_i, flush_i};
    straddled_q <= rst_ni && (straddled_q || (push && flush_i && u_encoder.straddles));
  end

  decoder #(
      .Columns(Columns),
      .Bits   (Bits)
  ) u_decoder (
      .clk_i,
      .rst_ni,
      .width_valid_i(width_valid),
      .width_ready_o(width_ready),
      .width_i      (notes_q[0].width),
      .signed_i     (notes_q[0].is_signed),
      .flush_i      (notes_q[0].flush),
      .row_valid_i  (row_valid && rows_flow_i),
      .row_ready_o  (row_ready),
      .row_i        (row),
      .group_valid_o(valid),
      .group_ready_i(ready_i),
      .group_o      (group),
      .group_last_o (last)
  );

  always_comb begin
    if (rst_ni) begin
      one_group_a_width : assert (valid == due_q && !(pop && due_q && !ready_i));
      same_group : assert (!valid || (group == expected_q.group && last == expected_q.flush));
      flush_frees_all :
      assert (pop || valid || !(width_valid && rows_flow_i && notes_q[count_q-1].flush));
      flush_across_rows : cover (straddled_q && count_q == '0 && valid && last && group != '0);
    end
  end

  // The invariant that makes the claim inductive: the decoder's row, the row on its way and the
  // encoder's unfinished row hold exactly the noted groups, one after another.
  for (genvar c = 0; c < Columns; c++) begin : g_column
    logic [Bits-1:0] unfinished, held, value;
    logic [3*Bits-1:0] bits;
    logic [7:0] at, written;
    logic filled, stored;

    assign unfinished = u_encoder.g_column[c].u_hilera.kept;
    assign filled = u_encoder.g_column[c].u_hilera.filled_q;
    assign held = u_decoder.g_column[c].u_hilera.row_q;
    assign bits = row_valid ? {unfinished, row[c*Bits+:Bits], held} : {unfinished, held};

    always_comb begin
      stored = 1'b1;
      at = u_decoder.offset_q;
      for (int i = 0; i < Notes; i++) begin
        value = Bits'(bits >> at) << (Bits - 1 - notes_q[i].width);
        if (notes_q[i].is_signed) value = $signed(value) >>> (Bits - 1 - notes_q[i].width);
        else value = value >> (Bits - 1 - notes_q[i].width);
        if (i < count_q) begin
          stored &= value == notes_q[i].group[c*Bits+:Bits];
          at += notes_q[i].width + 1;
          if (notes_q[i].flush) at = (at + Bits - 1) / Bits * Bits;
        end
      end
      written = u_encoder.overflow_q ? 3 * Bits : Bits + row_valid * Bits + u_encoder.offset_q;
      if (rst_ni) begin
        groups_stored : assert (stored && at == written && count_q <= Notes);
        rest_is_zero : assert (unfinished >> u_encoder.offset_q == '0);
        row_moved_on : assert (!row_valid || filled || u_encoder.offset_q == '0);
        overflow_waits : assert (!u_encoder.overflow_q || (row_valid && u_encoder.offset_q != '0));
        offset_in_row : assert (u_decoder.offset_q != '0 && u_decoder.offset_q <= Bits);
      end
    end
  end
endmodule
