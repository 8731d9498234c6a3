// Rows x Cols cells, with a weight sequencer above each column and a value sequencer beside each
// row. It never stalls. With clock 0 as the one in which an input is shown:
//
// - start_i in clock 0 takes a tile from weights_i in clocks 1 to Rows, bottom row first.
// - load_i marks the first vector that uses that tile. It comes Rows clocks after the start or
//   later, and the next start may come in the same clock.
// - Column c's sum for the vector on activations_i is on sums_o in clock Rows + c + 2.
//
// enable_i is a clock enable: it may be low only while no tile or vector is on its way.
module systolic_array #(
    parameter  int Rows    = 16,
    parameter  int Cols    = 16,
    localparam int SumBits = 18 + $clog2(Rows)
) (
    input logic clk_i,
    input logic rst_ni,
    input logic enable_i,

    input logic              start_i,
    input logic [Cols*9-1:0] weights_i,

    input logic              load_i,
    input logic [Rows*9-1:0] activations_i,

    output wire [SumBits-1:0] sums_o[Cols]
);
  localparam int CountBits = $clog2(Rows + 1);

  // Each register has a net of its own, which its neighbour names: Verilator would copy an array
  // of nets in every clock.
  for (genvar c = 0; c < Cols; c++) begin : g_column
    logic start_left, start;
    logic [8:0] weight;
    logic [CountBits-1:0] pause_counter;

    if (c == 0) begin : g_edge
      assign start_left = start_i;
    end else begin : g_inner
      assign start_left = g_column[c-1].start;
    end

    weight_sequencer #(
        .Rows  (Rows),
        .Column(c)
    ) u_weight_sequencer (
        .clk_i,
        .rst_ni,
        .enable_i,
        .start_i        (start_left),
        .start_o        (start),
        .weight_i       (weights_i[c*9+:9]),
        .weight_o       (weight),
        .pause_counter_o(pause_counter)
    );
  end

  for (genvar r = 0; r < Rows; r++) begin : g_row
    // A count enters this row at no more than Rows - r, and no product is larger than 2**16.
    localparam int CountInBits = $clog2(Rows - r + 1);
    localparam int CountOutBits = r < Rows - 1 ? $clog2(Rows - r) : 1;
    localparam int SumInBits = r > 0 ? 17 + $clog2(r + 1) : 1;
    localparam int SumOutBits = 17 + $clog2(r + 2);

    logic row_load_above, row_load;
    logic [8:0] row_activation;

    if (r == 0) begin : g_edge
      assign row_load_above = load_i;
    end else begin : g_inner
      assign row_load_above = g_row[r-1].row_load;
    end

    value_sequencer #(
        .Row(r)
    ) u_value_sequencer (
        .clk_i,
        .enable_i,
        .activation_i(activations_i[r*9+:9]),
        .load_i      (row_load_above),
        .activation_o(row_activation),
        .load_o      (row_load)
    );

    for (genvar c = 0; c < Cols; c++) begin : g_cell
      logic load_left, load;
      logic [8:0] activation_left, activation, weight_path_above, weight_path;
      logic [CountInBits-1:0] weight_control_above;
      logic [CountOutBits-1:0] weight_control;
      logic [SumInBits-1:0] partial_sum_above;
      logic [SumOutBits-1:0] partial_sum;

      if (c == 0) begin : g_left
        assign activation_left = row_activation;
        assign load_left = row_load;
      end else begin : g_beside
        assign activation_left = g_row[r].g_cell[c-1].activation;
        assign load_left = g_row[r].g_cell[c-1].load;
      end

      if (r == 0) begin : g_top
        assign weight_path_above = g_column[c].weight;
        assign weight_control_above = g_column[c].pause_counter;
        assign partial_sum_above = '0;
      end else begin : g_below
        assign weight_path_above = g_row[r-1].g_cell[c].weight_path;
        assign weight_control_above = g_row[r-1].g_cell[c].weight_control;
        assign partial_sum_above = g_row[r-1].g_cell[c].partial_sum;
      end

      systolic_cell #(
          .CountInBits (CountInBits),
          .CountOutBits(CountOutBits),
          .SumInBits   (SumInBits),
          .SumOutBits  (SumOutBits)
      ) u_cell (
          .clk_i,
          .enable_i,
          .activation_i    (activation_left),
          .load_i          (load_left),
          .activation_o    (activation),
          .load_o          (load),
          .weight_path_i   (weight_path_above),
          .weight_control_i(weight_control_above),
          .partial_sum_i   (partial_sum_above),
          .weight_path_o   (weight_path),
          .weight_control_o(weight_control),
          .partial_sum_o   (partial_sum)
      );

      if (c == Cols - 1) begin : g_right
        logic unused;
        assign unused = ^{activation, load};
      end
      if (r == Rows - 1) begin : g_bottom
        logic unused;
        assign unused = ^{weight_path, weight_control, g_column[c].start};
        assign sums_o[c] = SumBits'(signed'(partial_sum));
      end
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_ASSERT(a_load_waits_for_its_tile, load_i, 32'(g_column[0].pause_counter) <= 1)
  `DOVELA_ASSERT(a_start_waits_for_the_last_tile, start_i, 32'(g_column[0].pause_counter) <= 1)
  `DOVELA_ASSERT(enabled_while_a_tile_shifts,
      start_i || g_column[0].pause_counter != '0 || g_column[Cols-1].pause_counter != '0, enable_i)
`endif
endmodule
