// Remembers a block's groups. While known_o is high, earlier_o shows the one from period_i steps
// before the present one. Until then there is none, and the user takes zero points in its place.
// With slanted_i every byte is the one before that, or the zero point at the block's start.
module group_history #(
    parameter int Lanes     = 16,
    parameter int MaxPeriod = 64
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic [        5:0] period_i,
    input  logic               slanted_i,
    input  logic [        7:0] zero_point_i,
    input  logic               step_i,
    input  logic               last_i,
    input  logic [8*Lanes-1:0] group_i,
    output logic               known_o,
    output logic [8*Lanes-1:0] earlier_o
);
  localparam int AddrBits = $clog2(MaxPeriod);

  logic [8*Lanes-1:0] stored, previous_q;
  logic [7:0] top_byte_q;
  logic [5:0] count_q;
  logic next_known;

  assign next_known = known_o || 7'(count_q) + 7'd1 == 7'(period_i);

  always_ff @(posedge clk_i) begin
    if (!rst_ni || (step_i && last_i)) begin
      count_q <= '0;
      known_o <= 1'b0;
    end else if (step_i) begin : step
      logic [8*Lanes-1:0] next;
      // A group takes three steps to pass through the RAM.
      next = period_i == 6'd1 ? group_i : period_i == 6'd2 ? previous_q : stored;
      earlier_o <= slanted_i ? {next[8*Lanes-9:0], known_o ? top_byte_q : zero_point_i} : next;
      top_byte_q <= next[8*Lanes-1-:8];
      previous_q <= group_i;
      count_q <= count_q + 1'b1;
      known_o <= next_known;
    end
  end

  ram #(
      .Width(8 * Lanes),
      .Depth(MaxPeriod)
  ) u_ram (
      .clk_i,
      .write_i     (step_i),
      .write_addr_i(count_q[AddrBits-1:0]),
      .write_data_i(group_i),
      .read_i      (step_i && period_i > 6'd2),
      .read_addr_i (AddrBits'(count_q + 6'd2 - period_i)),
      .read_data_o (stored)
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(period_is_a_power_of_two_up_to_64, $countones(MaxPeriod) == 1 && MaxPeriod <= 64)
`endif
endmodule
