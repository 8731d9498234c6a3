// Walks a job's points (c, y, x) and operand A's taps, and gives what depends on them: each
// window's row and column, and the chunk's lanes, weight rows and parameter entries.
// The outputs describe the current point and tap from the clock after start_i.
module nnu_points
  import dovela_pkg::*;
(
    input  logic                       clk_i,
    input  logic                       start_i,
    input  logic                       next_point_i,
    input  logic                       next_tap_i,
    // The sequencer uses the job's other fields.
    // verilator lint_off UNUSEDSIGNAL
    input  nnu_job_t                   job_i,
    // verilator lint_on UNUSEDSIGNAL
    output logic                       first_o,
    output logic                       last_o,
    // Of windows A, B and the output.
    output wire      [ OffsetBits-1:0] row_o       [3],
    output wire      [ OffsetBits-1:0] col_o       [3],
    output logic     [ OffsetBits-1:0] tap_row_o,
    output logic     [ OffsetBits-1:0] tap_col_o,
    output logic     [AddressBits-1:0] lanes_left_o,
    output logic     [            6:0] weight_row_o,
    output logic     [            6:0] parameter_o
);
  logic [2:0] first, last, advance;
  logic [1:0] tap_advance, unused_tap_first, unused_tap_last;
  logic taps_restart;

  assign first_o = &first;
  assign last_o  = &last;

  loop_nest #(
      .Levels(3),
      .Width (CountBits)
  ) u_points (
      .clk_i,
      .start_i,
      .step_i   (next_point_i),
      .count_i  ({job_i.points.chunks, job_i.points.rows, job_i.points.columns}),
      .first_o  (first),
      .last_o   (last),
      .advance_o(advance)
  );

  for (genvar w = 0; w < 3; w++) begin : g_window
    // verilator lint_off UNUSEDSIGNAL
    window_t window;
    // verilator lint_on UNUSEDSIGNAL
    assign window = w == 0 ? job_i.a : w == 1 ? job_i.b : job_i.out;

    strided_offset #(
        .Levels(2),
        .Moving(2'b01),
        .Width (OffsetBits)
    ) u_row (
        .clk_i,
        .start_i,
        .step_i   (next_point_i),
        .advance_i(advance[2:1]),
        .origin_i (window.top),
        .stride_i (window.y_stride),
        .offset_o (row_o[w])
    );

    strided_offset #(
        .Levels(3),
        .Moving(3'b101),
        .Width (OffsetBits)
    ) u_col (
        .clk_i,
        .start_i,
        .step_i   (next_point_i),
        .advance_i(advance),
        .origin_i (window.left),
        .stride_i ({window.c_stride, window.x_stride}),
        .offset_o (col_o[w])
    );
  end

  assign taps_restart = start_i || next_point_i;

  loop_nest #(
      .Levels(2),
      .Width (CountBits)
  ) u_taps (
      .clk_i,
      .start_i  (taps_restart),
      .step_i   (next_tap_i),
      .count_i  ({job_i.taps.y.count, job_i.taps.x.count}),
      .first_o  (unused_tap_first),
      .last_o   (unused_tap_last),
      .advance_o(tap_advance)
  );

  always_ff @(posedge clk_i) begin
    if (taps_restart) begin
      tap_row_o <= '0;
      tap_col_o <= '0;
    end else if (next_tap_i) begin
      if (!tap_advance[0]) tap_row_o <= tap_advance[1] ? tap_row_o + job_i.taps.y.stride : '0;
      tap_col_o <= tap_advance[0] ? tap_col_o + job_i.taps.x.stride : '0;
    end
    if (start_i) begin
      lanes_left_o <= job_i.total_lanes;
      weight_row_o <= job_i.weight_base;
      parameter_o  <= job_i.parameter_base;
    end else if (next_point_i && advance[2]) begin
      lanes_left_o <= lanes_left_o > AddressBits'(job_i.chunk_lanes) ?
          lanes_left_o - AddressBits'(job_i.chunk_lanes) : '0;
      weight_row_o <= weight_row_o + job_i.weight_stride;
      parameter_o <= parameter_o + job_i.parameter_stride;
    end
  end
endmodule
