// Cuts a block of unpadded weights into the array's tile rows, less their zero points, at a row a
// clock. Rows of the last chunk may be narrower than the array, and then straddle groups.
module tile_former
  import dovela_pkg::*;
#(
    parameter int Cols = 16
) (
    input  logic                     clk_i,
    input  logic                     rst_ni,
    input  logic                     shape_valid_i,
    output logic                     shape_ready_o,
    input  tile_shape_t              shape_i,
    input  logic                     raw_valid_i,
    output logic                     raw_ready_o,
    input  logic        [8*Cols-1:0] raw_data_i,
    output logic                     row_valid_o,
    input  logic                     row_ready_i,
    output logic        [9*Cols-1:0] row_data_o,
    output logic                     row_last_o
);
  localparam int ByteBits = $clog2(Cols);

  logic [8*Cols-1:0] held_q, cut_q, zeros_q;
  logic [ByteBits-1:0] spare_q;
  logic [  ByteBits:0] width;
  logic [2:0] last, unused_first, unused_advance;
  logic
      busy_q, zeros_due_q, hungry, cut, step, cut_valid_q, cut_last_q, cut_zeros_q, cut_unsigned_q;
  logic cut_own_q, move, ends;
  logic [7:0] cut_zero_q;

  loop_nest #(
      .Levels(3),
      .Width (DepthBits)
  ) u_loops (
      .clk_i,
      .start_i  (!busy_q),
      .step_i   (step),
      .count_i  ({DepthBits'(shape_i.chunks), shape_i.runs, shape_i.depth}),
      .first_o  (unused_first),
      .last_o   (last),
      .advance_o(unused_advance)
  );

  // The top spare_q bytes of held_q have not been used yet.
  assign width = last[2] ? (ByteBits + 1)'(shape_i.last_cols) : (ByteBits + 1)'(Cols);
  assign hungry = width > {1'b0, spare_q};
  assign move = !row_valid_o || row_ready_i;
  assign raw_ready_o = busy_q && move && hungry;
  assign cut = busy_q && move && (raw_valid_i || !hungry);
  assign step = cut && !zeros_due_q;
  assign ends = step && last == '1;

  // Long steps go first, since each leaves fewer bytes for the next to move.
  function automatic logic [8*Cols-1:0] raised(input logic [16*Cols-1:0] groups);
    for (int s = ByteBits - 1; s >= 0; s--) groups <<= {spare_q & (ByteBits'(1) << s), 3'b000};
    return groups[8*Cols+:8*Cols];
  endfunction

  function automatic logic [8:0] widened(input logic [7:0] value);
    widened = {value[7] && !cut_unsigned_q, value};
  endfunction

  function automatic logic [9*Cols-1:0] centred(input logic [8*Cols-1:0] zeros);
    for (int c = 0; c < Cols; c++)
    centred[9*c+:9] = widened(cut_q[8*c+:8]) - widened(zeros[8*c+:8]);
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_q <= 1'b0;
      shape_ready_o <= 1'b0;
      cut_valid_q <= 1'b0;
      row_valid_o <= 1'b0;
    end else begin
      busy_q <= shape_valid_i && !ends && !shape_ready_o;
      shape_ready_o <= ends;
      if (move) begin
        cut_valid_q <= cut;
        row_valid_o <= cut_valid_q && !cut_zeros_q;
      end
    end
    if (!busy_q) begin
      spare_q <= '0;
      zeros_due_q <= shape_i.zero_row;
    end else if (cut) begin
      spare_q <= spare_q - width[ByteBits-1:0];
      zeros_due_q <= shape_i.zero_row && step && last[1:0] == '1;
      if (hungry) held_q <= raw_data_i;
      // Columns past the row's width get the bytes after it, which no result uses.
      cut_q <= raised({hungry ? raw_data_i : held_q, held_q});
      cut_last_q <= last[0];
      cut_zeros_q <= zeros_due_q;
      cut_own_q <= shape_i.zero_row;
      cut_zero_q <= shape_i.zero_point;
      cut_unsigned_q <= shape_i.is_unsigned;
    end
    if (move && cut_valid_q) begin
      if (cut_zeros_q) zeros_q <= cut_q;
      row_data_o <= centred(cut_own_q ? zeros_q : {Cols{cut_zero_q}});
      row_last_o <= cut_last_q;
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_STREAM(shape_is_held, shape_valid_i, shape_ready_o, shape_i)
  `DOVELA_STREAM(row_is_held, row_valid_o, row_ready_i, {row_last_o, row_data_o})
`endif
endmodule
