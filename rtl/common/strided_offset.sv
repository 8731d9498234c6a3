// origin + the sum over a loop_nest's levels of index x stride, with one adder.
// It follows the nest's start, step and advance signals, and has the same timing.
module strided_offset #(
    parameter int Levels = 2,
    parameter int Width  = 8
) (
    input  logic                    clk_i,
    input  logic                    start_i,
    input  logic                    step_i,
    input  logic [      Levels-1:0] advance_i,
    input  logic [       Width-1:0] origin_i,
    input  logic [Levels*Width-1:0] stride_i,
    output logic [       Width-1:0] offset_o
);
  // Word l is the offset at which level l's current iteration began.
  logic [Levels*Width-1:0] began_q;

  function automatic logic [Width-1:0] selected(input logic [Levels*Width-1:0] words);
    selected = '0;
    for (int l = 0; l < Levels; l++) selected |= words[l*Width+:Width] & {Width{advance_i[l]}};
  endfunction

  function automatic logic [Levels*Width-1:0] stepped(input logic [Width-1:0] offset);
    for (int l = 0; l < Levels; l++) begin
      stepped[l*Width+:Width] = |(advance_i >> l) ? offset : began_q[l*Width+:Width];
    end
  endfunction

  always_ff @(posedge clk_i) begin
    if (start_i) began_q <= {Levels{origin_i}};
    else if (step_i) began_q <= stepped(selected(began_q) + selected(stride_i));
  end

  assign offset_o = began_q[Width-1:0];
endmodule
