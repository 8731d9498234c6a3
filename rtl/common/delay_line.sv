// Delays a word by Depth enabled clocks; a Depth of 0 is a wire.
module delay_line #(
    parameter int Width = 9,
    parameter int Depth = 1
) (
    input  logic             clk_i,
    input  logic             enable_i,
    input  logic [Width-1:0] data_i,
    output logic [Width-1:0] data_o
);
  if (Depth == 0) begin : g_wire
    logic unused_controls;
    assign unused_controls = clk_i ^ enable_i;
    assign data_o = data_i;
  end else begin : g_stages
    logic [Depth*Width-1:0] stages_q;
    always_ff @(posedge clk_i) begin
      if (enable_i) stages_q <= (Depth * Width)'({stages_q, data_i});
    end
    assign data_o = stages_q[Depth*Width-1-:Width];
  end
endmodule
