// Unpacks blocks of beats into groups of Lanes bytes, a power of two of beats' worth. It gives a
// group a clock while beats keep up, and rests two clocks between blocks. The next block's beats
// may come early. With the all-zero format the groups are the beats.
//
// A block that is short, long, or has a period above MaxPeriod gives one pulse of error_o, no
// later than its last group. It still gives its count of groups, and is read through its last beat.
module unpacker
  import boveda_pkg::*;
#(
    parameter int Lanes     = 16,
    parameter int BeatBytes = 16,
    parameter int MaxPeriod = 64
) (
    input  logic                                  clk_i,
    input  logic                                  rst_ni,
    input  logic                                  block_valid_i,
    output logic                                  block_ready_o,
    input  dovela_pkg::format_t                   block_format_i,
    input  logic                [           19:0] block_groups_i,
    input  logic                                  beat_valid_i,
    output logic                                  beat_ready_o,
    input  logic                [8*BeatBytes-1:0] beat_data_i,
    input  logic                                  beat_last_i,
    output logic                                  raw_valid_o,
    input  logic                                  raw_ready_i,
    output logic                [    8*Lanes-1:0] raw_data_o,
    output logic                                  raw_last_o,
    output logic                                  error_o
);
  code_bits_t codes[Lanes];
  book_t book;
  dovela_pkg::format_t format;
  logic [8*Lanes-1:0] by_column, by_lane, earlier, bytes;
  logic [7:0] zero_point_q;
  logic [5:0] period_q;
  logic codes_valid, codes_differ, codes_last, advance, look_up, restore, known;
  logic valid_q, differ_q, folded_q, slanted_q, last_q;

  assign look_up = codes_valid && advance;
  assign restore = valid_q && advance;

  // Both are left unknown between groups, which costs no gates and spares the simulator the loops.
  always_comb begin
    by_column = 'x;
    if (look_up) begin
      for (int c = 0; c < Lanes; c++) by_column[8*c+:8] = value_of(book, codes[c]);
    end
  end

  always_comb begin
    bytes = 'x;
    if (valid_q) begin
      for (int l = 0; l < Lanes; l++) begin
        bytes[8*l+:8] = (folded_q ? unfold(by_lane[8*l+:8]) : by_lane[8*l+:8]) +
            ((differ_q && known) ? earlier[8*l+:8] : zero_point_q);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= 1'b0;
    else if (advance) valid_q <= codes_valid;
    if (look_up) begin
      {differ_q, folded_q, last_q} <= {codes_differ, codes_differ || format.centred, codes_last};
      {zero_point_q, period_q, slanted_q} <= {format.zero_point, format.period, format.slanted};
    end
  end

  logic unused_widths;
  assign unused_widths = format.widths;

  skew_decoder #(
      .Columns  (Lanes),
      .BeatBytes(BeatBytes),
      .MaxPeriod(MaxPeriod)
  ) u_decoder (
      .clk_i,
      .rst_ni,
      .block_valid_i,
      .block_ready_o,
      .block_format_i,
      .block_groups_i,
      .beat_valid_i,
      .beat_ready_o,
      .beat_data_i,
      .beat_last_i,
      .codes_valid_o (codes_valid),
      .codes_ready_i (advance),
      .codes_o       (codes),
      .codes_book_o  (book),
      .codes_differ_o(codes_differ),
      .codes_format_o(format),
      .codes_last_o  (codes_last),
      .error_o
  );

  column_dealer #(
      .Lanes(Lanes)
  ) u_dealer (
      .clk_i,
      .rst_ni,
      .step_i (look_up),
      .last_i (codes_last),
      .deal_i (format.code != dovela_pkg::ValueCodePlain),
      .group_i(by_column),
      .group_o(by_lane)
  );

  group_history #(
      .Lanes    (Lanes),
      .MaxPeriod(MaxPeriod)
  ) u_history (
      .clk_i,
      .rst_ni,
      .period_i (period_q),
      .slanted_i(slanted_q),
      .zero_point_i(zero_point_q),
      .step_i   (restore),
      .last_i   (last_q),
      .group_i  (bytes),
      .known_o(known),
      .earlier_o(earlier)
  );

  skid_buffer #(
      .Width(8 * Lanes + 1)
  ) u_output (
      .clk_i,
      .rst_ni,
      .in_valid_i (valid_q),
      .in_ready_o (advance),
      .in_data_i  ({last_q, bytes}),
      .out_valid_o(raw_valid_o),
      .out_ready_i(raw_ready_i),
      .out_data_o ({raw_last_o, raw_data_o})
  );
endmodule
