// Rows x Cols cells, with a weight sequencer above each column and a value sequencer beside each
// row. It never stalls. With clock 0 as the one in which an input is shown:
//
// - start_i in clock 0 takes a tile from weights_i in clocks 1 to Rows, bottom row first.
// - load_i marks the first vector that uses that tile. It comes Rows clocks after the start or
//   later, and the next start may come in the same clock.
// - Column c's sum for the vector on activations_i is on sums_o in clock Rows + c + 2.
//
// enable_i is a clock gate: it may be low only while no tile or vector is on its way.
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

  // Element [r][c] enters cell (r, c), from the left or from above.
  wire [          8:0] activation    [  Rows][Cols+1];
  wire                 load          [  Rows][Cols+1];
  wire [          8:0] weight_path   [Rows+1][  Cols];
  wire [CountBits-1:0] weight_control[Rows+1][  Cols];
  wire [  SumBits-1:0] partial_sum   [Rows+1][  Cols];

  wire                 column_start  [Cols+1];
  wire                 row_load      [Rows+1];
  assign column_start[0] = start_i;
  assign row_load[0] = load_i;

  for (genvar c = 0; c < Cols; c++) begin : g_column
    weight_sequencer #(
        .Rows  (Rows),
        .Column(c)
    ) u_weight_sequencer (
        .clk_i,
        .rst_ni,
        .enable_i,
        .start_i        (column_start[c]),
        .start_o        (column_start[c+1]),
        .weight_i       (weights_i[c*9+:9]),
        .weight_o       (weight_path[0][c]),
        .pause_counter_o(weight_control[0][c])
    );
    assign partial_sum[0][c] = '0;
    assign sums_o[c] = partial_sum[Rows][c];
  end

  for (genvar r = 0; r < Rows; r++) begin : g_row
    value_sequencer #(
        .Row(r)
    ) u_value_sequencer (
        .clk_i,
        .enable_i,
        .activation_i(activations_i[r*9+:9]),
        .load_i      (row_load[r]),
        .activation_o(activation[r][0]),
        .load_o      (row_load[r+1])
    );
    assign load[r][0] = row_load[r+1];

    for (genvar c = 0; c < Cols; c++) begin : g_cell
      systolic_cell #(
          .CountBits(CountBits),
          .SumBits  (SumBits)
      ) u_cell (
          .clk_i,
          .enable_i,
          .activation_i    (activation[r][c]),
          .load_i          (load[r][c]),
          .activation_o    (activation[r][c+1]),
          .load_o          (load[r][c+1]),
          .weight_path_i   (weight_path[r][c]),
          .weight_control_i(weight_control[r][c]),
          .partial_sum_i   (partial_sum[r][c]),
          .weight_path_o   (weight_path[r+1][c]),
          .weight_control_o(weight_control[r+1][c]),
          .partial_sum_o   (partial_sum[r+1][c])
      );
    end
  end
endmodule
