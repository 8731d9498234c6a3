// origin + the sum over a loop_nest's levels of index x stride, with one adder. Only the levels
// set in Moving have a stride, and stride_i holds theirs, innermost first.
// It follows the nest's start, step and advance signals, and has the same timing. origin_i and
// stride_i are held from start_i to the last step.
module strided_offset #(
    parameter  int                Levels  = 2,
    parameter  logic [Levels-1:0] Moving  = {Levels{1'b1}},
    parameter  int                Width   = 8,
    localparam int                Strides = $countones(Moving)
) (
    input  logic                     clk_i,
    input  logic                     start_i,
    input  logic                     step_i,
    input  logic [       Levels-1:0] advance_i,
    input  logic [        Width-1:0] origin_i,
    input  logic [Strides*Width-1:0] stride_i,
    output logic [        Width-1:0] offset_o
);
  // A word for each moving level: the offset at which its current iteration began. Every iteration
  // of another level begins at the word of the next moving level outside it, or at the origin.
  logic [Strides*Width-1:0] began_q;
  logic [Strides-1:0] adds, resumes, loads;
  logic restarts;

  for (genvar l = 0; l < Levels; l++) begin : g_level
    if (Moving[l]) begin : g_moving
      localparam int Inner = 32'(Moving) % (1 << l);
      localparam int Word = $countones(Inner);

      assign adds[Word] = advance_i[l];
      assign resumes[Word] = advance_i[l:$clog2(Inner+1)] != '0;
      assign loads[Word] = advance_i[Levels-1:l] != '0;
    end
  end

  assign restarts = (advance_i >> $clog2(32'(Moving) + 1)) != '0;

  function automatic logic [Width-1:0] selected(input logic [Strides*Width-1:0] words,
                                                input logic [Strides-1:0] one_hot);
    selected = '0;
    for (int s = 0; s < Strides; s++) selected |= words[s*Width+:Width] & {Width{one_hot[s]}};
  endfunction

  function automatic logic [Strides*Width-1:0] stepped(input logic [Width-1:0] offset);
    for (int s = 0; s < Strides; s++) begin
      stepped[s*Width+:Width] = loads[s] ? offset : began_q[s*Width+:Width];
    end
  endfunction

  always_ff @(posedge clk_i) begin
    if (start_i || (step_i && restarts)) began_q <= {Strides{origin_i}};
    else if (step_i) began_q <= stepped(selected(began_q, resumes) + selected(stride_i, adds));
  end

  assign offset_o = began_q[Width-1:0];

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(a_level_moves, Moving != '0)
`endif
endmodule
