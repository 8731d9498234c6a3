// One cell of the array (US 2016/0342892, claims 4 and 5). Every output is a register.
//
// Left to right: the activation and, beside it, the load signal, on which the weight in the path
// register becomes the one that is multiplied. Top to bottom: the partial sum, and a shifting
// weight with its count of moves left. A weight whose count is 0 rests where it is.
//
// A count falls and a sum grows on the way down, so each has only the bits that this row can reach.
// In the top row, partial_sum_i is a single zero.
//
// No register needs a reset: whatever they hold travels ahead of the first tile and vector.
module systolic_cell #(
    parameter int CountInBits  = 5,
    parameter int CountOutBits = 4,
    parameter int SumInBits    = 21,
    parameter int SumOutBits   = 22
) (
    input logic clk_i,
    input logic enable_i,

    input  logic [8:0] activation_i,
    input  logic       load_i,
    output logic [8:0] activation_o,
    output logic       load_o,

    input  logic [             8:0] weight_path_i,
    input  logic [ CountInBits-1:0] weight_control_i,
    input  logic [   SumInBits-1:0] partial_sum_i,
    output logic [             8:0] weight_path_o,
    output logic [CountOutBits-1:0] weight_control_o,
    output logic [  SumOutBits-1:0] partial_sum_o
);
  logic [8:0] weight_q;
  logic [SumOutBits-1:0] partial_sum_d;

  multiplier #(
      .AddendBits(SumInBits > 1 ? SumInBits : 0),
      .ResultBits(SumOutBits)
  ) u_multiplier (
      .a_i     (activation_o),
      .b_i     (weight_q),
      .addend_i(partial_sum_i),
      .result_o(partial_sum_d)
  );

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      partial_sum_o <= partial_sum_d;
      activation_o <= activation_i;
      load_o <= load_i;
      if (load_i) weight_q <= weight_path_o;
      if (weight_control_i != '0) begin
        weight_path_o <= weight_path_i;
        weight_control_o <= CountOutBits'(weight_control_i - 1'b1);
      end else begin
        weight_control_o <= '0;
      end
    end
  end
endmodule
