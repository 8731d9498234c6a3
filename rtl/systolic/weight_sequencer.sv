// Shifts a tile's weights down one column (US 2016/0342892, claims 6 to 9).
//
// The clock after start_i, the pause counter holds Rows and the bottom row's weight is offered to
// the top cell. The counter then falls by one a clock, and each weight takes the count it was
// offered with as its number of moves. At 0 every weight is in its own cell and the column is
// frozen. The start passes on to the next sequencer, so column c runs c clocks late.
module weight_sequencer #(
    parameter  int Rows      = 16,
    parameter  int Column    = 0,
    localparam int CountBits = $clog2(Rows + 1)
) (
    input logic clk_i,
    input logic rst_ni,
    input logic enable_i,

    input  logic start_i,
    output logic start_o,

    input  logic [          8:0] weight_i,
    output logic [          8:0] weight_o,
    output logic [CountBits-1:0] pause_counter_o
);
  delay_line #(
      .Width(9),
      .Depth(Column)
  ) u_skew (
      .clk_i,
      .enable_i,
      .data_i(weight_i),
      .data_o(weight_o)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      start_o <= 1'b0;
      pause_counter_o <= '0;
    end else begin
      start_o <= start_i;
      if (start_i) pause_counter_o <= CountBits'(Rows);
      else if (pause_counter_o != '0) pause_counter_o <= pause_counter_o - 1'b1;
    end
  end
endmodule
