// Feeds one row of cells (US 2016/0342892, claim 2). Row r's activation leaves r + 1 clocks after
// it came, to meet the partial sum from above. The load signal takes a clock from each sequencer
// to the next, and so leaves beside the activation that it came with.
module value_sequencer #(
    parameter int Row = 0
) (
    input  logic       clk_i,
    input  logic       enable_i,
    input  logic [8:0] activation_i,
    input  logic       load_i,
    output logic [8:0] activation_o,
    output logic       load_o
);
  delay_line #(
      .Width(9),
      .Depth(Row + 1)
  ) u_skew (
      .clk_i,
      .enable_i,
      .data_i(activation_i),
      .data_o(activation_o)
  );

  always_ff @(posedge clk_i) begin
    if (enable_i) load_o <= load_i;
  end
endmodule
