// matrix_unit with its pause counters and each cell's weight registers brought out, one
// 16-bit lane each, column after column.
module probed_matrix_unit #(
    parameter int Rows     = 4,
    parameter int Cols     = 4,
    parameter int AccDepth = 8,
    parameter int OutDepth = 16
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic              weight_valid_i,
    output logic              weight_ready_o,
    input  logic [Cols*9-1:0] weight_data_i,
    input  logic              weight_last_i,

    input  logic              value_valid_i,
    output logic              value_ready_o,
    input  logic [Rows*9-1:0] value_data_i,
    input  logic              value_switch_i,
    input  logic              value_restart_i,
    input  logic              value_first_i,
    input  logic              value_last_i,
    input  logic              value_high_i,

    output logic               sum_valid_o,
    input  logic               sum_ready_i,
    output logic [Cols*40-1:0] sum_data_o,

    output logic tile_due_o,

    output wire [     Cols*16-1:0] pause_counters_o,
    output wire [Cols*Rows*16-1:0] weight_paths_o,
    output wire [Cols*Rows*16-1:0] weight_controls_o,
    output wire [Cols*Rows*16-1:0] weights_o
);
  matrix_unit #(
      .Rows    (Rows),
      .Cols    (Cols),
      .AccDepth(AccDepth),
      .OutDepth(OutDepth)
  ) u_unit (
      .*
  );

  for (genvar c = 0; c < Cols; c++) begin : g_column
    assign pause_counters_o[c*16+:16] = 16'(u_unit.u_array.g_column[c].pause_counter);
    for (genvar r = 0; r < Rows; r++) begin : g_row
      localparam int At = (c * Rows + r) * 16;
      assign weight_paths_o[At+:16] = 16'($signed(u_unit.u_array.g_row[r].g_cell[c].weight_path));
      assign weight_controls_o[At+:16] = 16'(u_unit.u_array.g_row[r].g_cell[c].weight_control);
      assign weights_o[At+:16] = 16'($signed(u_unit.u_array.g_row[r].g_cell[c].u_cell.weight_q));
    end
  end
endmodule
