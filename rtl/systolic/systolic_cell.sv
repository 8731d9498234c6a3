// One cell of the array (US 2016/0342892, claims 4 and 5). Every output is a register.
//
// Left to right: the activation and, beside it, the load signal, on which the weight in the path
// register becomes the one that is multiplied. Top to bottom: the partial sum, and a shifting
// weight with its count of moves left. A weight whose count is 0 rests where it is.
//
// No register needs a reset: whatever they hold travels ahead of the first tile and vector.
module systolic_cell #(
    parameter int CountBits = 5,
    parameter int SumBits   = 22
) (
    input logic clk_i,
    input logic enable_i,

    input  logic [8:0] activation_i,
    input  logic       load_i,
    output logic [8:0] activation_o,
    output logic       load_o,

    input  logic [          8:0] weight_path_i,
    input  logic [CountBits-1:0] weight_control_i,
    input  logic [  SumBits-1:0] partial_sum_i,
    output logic [          8:0] weight_path_o,
    output logic [CountBits-1:0] weight_control_o,
    output logic [  SumBits-1:0] partial_sum_o
);
  logic [8:0] weight_q;

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      // Synthesis trims the product to 9 x 9 bits; at 32 it is one instruction in simulation.
      partial_sum_o <= partial_sum_i + SumBits'(32'($signed(
          activation_o
      )) * 32'($signed(
          weight_q
      )));
      activation_o <= activation_i;
      load_o <= load_i;
      if (load_i) weight_q <= weight_path_o;
      if (weight_control_i != '0) begin
        weight_path_o <= weight_path_i;
        weight_control_o <= weight_control_i - 1'b1;
      end else begin
        weight_control_o <= '0;
      end
    end
  end
endmodule
