// held_o is low in a clock that breaks the stream rule: an item that was offered and not taken is
// offered again, unchanged. A proof assumes it of inputs and asserts it of outputs.
module stream_rule #(
    parameter int Width = 1
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             valid_i,
    input  logic             ready_i,
    input  logic [Width-1:0] data_i,
    output logic             held_o
);
  logic waiting_q = 1'b0;
  logic [Width-1:0] data_q;

  always_ff @(posedge clk_i) begin
    waiting_q <= rst_ni && valid_i && !ready_i;
    data_q <= data_i;
  end

  assign held_o = !waiting_q || (valid_i && data_i == data_q);
endmodule
