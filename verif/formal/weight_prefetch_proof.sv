// Whatever the gaps and stalls, each cell multiplies a vector by the weight of that vector's own
// tile and that cell's own place: a weight on its way in never reaches a multiplier early.
//
// No control depends on data, so it is enough to follow one weight. The solver picks one to be 1
// among zeros, and exactly the activations that should meet it are 1 too.
module weight_prefetch_proof #(
    parameter int Rows = 3,
    parameter int Cols = 2
) (
    input logic clk_i,
    input logic reset_i,
    input logic [Cols-1:0] pick_i,
    input logic weight_valid_i,
    input logic weight_last_i,
    input logic value_valid_i,
    input logic value_switch_i,
    input logic value_restart_i,
    input logic value_first_i,
    input logic value_last_i,
    input logic value_high_i,
    input logic sum_ready_i
);
  logic rst_ni, weight_ready_o, value_ready_o, sum_valid_o, tile_due_o, take, loaded_q;
  logic [ Cols*9-1:0] weight_data_i;
  logic [ Rows*9-1:0] value_data_i;
  logic [Cols*40-1:0] sum_data_o;

  logic push, ends, switches;
  logic [$clog2(Rows)-1:0] fill_row_q, picked_row_q;
  logic [Cols-1:0] picked_columns_q, picks;
  logic [Rows+Cols:0] taken_q, switched_q;

  // Whole tiles that no vector has used yet; and the switches, plus 1, until the picked weight's
  // tile is in use, which falls to 0 when that tile is replaced.
  logic [2:0] unused_tiles_q, turn_q, turn;

  first_reset u_reset (
      .clk_i,
      .reset_i,
      .rst_no(rst_ni)
  );

  matrix_unit #(
      .Rows    (Rows),
      .Cols    (Cols),
      .AccDepth(2),
      .OutDepth(2)
  ) u_dut (
      .*
  );

  assign take = value_valid_i && value_ready_o;
  assign switches = take && value_switch_i;
  assign push = weight_valid_i && weight_ready_o;
  assign ends = weight_last_i || fill_row_q == Rows - 1;
  assign picks = picked_columns_q == '0 ? pick_i & -pick_i : '0;
  assign turn = turn_q - 3'(switches && turn_q != '0);

  always_comb begin
    for (int c = 0; c < Cols; c++) weight_data_i[c*9+:9] = 9'(picks[c]);
    for (int r = 0; r < Rows; r++) value_data_i[r*9+:9] = 9'(turn == 1 && picked_row_q == r);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      fill_row_q <= '0;
      picked_columns_q <= '0;
      unused_tiles_q <= '0;
      turn_q <= '0;
      loaded_q <= 1'b0;
      taken_q <= '0;
      switched_q <= '0;
    end else begin
      if (push) fill_row_q <= ends ? '0 : fill_row_q + 1'b1;
      unused_tiles_q <= unused_tiles_q + 3'(push && ends) - 3'(switches);
      turn_q <= turn;
      if (push && picks != '0) begin
        picked_row_q <= fill_row_q;
        picked_columns_q <= picks;
        turn_q <= unused_tiles_q - 3'(switches) + 3'd2;
      end
      loaded_q <= loaded_q || take;
      taken_q <= {taken_q[Rows+Cols-1:0], take};
      switched_q <= {switched_q[Rows+Cols-1:0], switches};
    end
  end

  for (genvar r = 0; r < Rows; r++) begin : g_row
    for (genvar c = 0; c < Cols; c++) begin : g_cell
      logic activation, weight, multiplies;
      assign activation = u_dut.u_array.g_row[r].g_cell[c].activation[0];
      assign weight = u_dut.u_array.g_row[r].g_cell[c].u_cell.weight_q[0];
      assign multiplies = rst_ni && taken_q[r+c+2];
      always_comb begin
        if (multiplies) own_weight : assert (weight == (activation && picked_columns_q[c]));
      end
    end
  end

  always_comb begin
    if (rst_ni) begin
      first_vector_switches : assume (loaded_q || !value_valid_i || value_switch_i);
      met_after_a_free_switch :
      cover (&taken_q && switched_q[Rows+Cols] && switched_q[Cols] && g_row[0].g_cell[0].weight);
    end
  end
endmodule
