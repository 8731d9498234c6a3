// Two registers that cut a stream's valid, data and ready paths.
// An item comes out one clock after it went in, at one a clock.
module skid_buffer #(
    parameter int Width = 8
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             in_valid_i,
    output logic             in_ready_o,
    input  logic [Width-1:0] in_data_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [Width-1:0] out_data_o
);
  logic [Width-1:0] spare_q;
  logic advance;

  assign advance = !out_valid_o || out_ready_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      in_ready_o  <= 1'b1;
      out_valid_o <= 1'b0;
    end else begin
      in_ready_o  <= advance || (in_ready_o && !in_valid_i);
      out_valid_o <= !advance || !in_ready_o || in_valid_i;
    end
    if (advance) begin
      if (!in_ready_o) out_data_o <= spare_q;
      else if (in_valid_i) out_data_o <= in_data_i;
    end
    // With this enable, both registers load through one multiplexer.
    if (in_ready_o) spare_q <= in_data_i;
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_STREAM(input_is_held, in_valid_i, in_ready_o, in_data_i)
  `DOVELA_STREAM(output_is_held, out_valid_o, out_ready_i, out_data_o)
`endif
endmodule
