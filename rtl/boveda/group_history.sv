// Remembers a block's groups, and shows the one from period_i steps before the present one:
// zeros at the start of a block, or if period_i is 0. With slanted_i every byte is the one before.
module group_history #(
    parameter int Lanes     = 16,
    parameter int MaxPeriod = 64
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic [        5:0] period_i,
    input  logic               slanted_i,
    input  logic               step_i,
    input  logic               last_i,
    input  logic [8*Lanes-1:0] group_i,
    output logic [8*Lanes-1:0] earlier_o
);
  localparam int AddrBits = $clog2(MaxPeriod);

  logic [8*Lanes-1:0] stored, previous_q, upright;
  logic [7:0] top_byte_q;
  logic [5:0] place_q, next_place;
  logic known_q, wraps, remember;

  assign wraps = place_q + 1'b1 == period_i;
  assign next_place = wraps ? '0 : place_q + 1'b1;
  assign remember = step_i && period_i != '0;
  // The RAM cannot return a group in the clock after it went in.
  assign upright = !known_q ? '0 : period_i == 6'd1 ? previous_q : stored;
  assign earlier_o = slanted_i ? {upright[8*Lanes-9:0], top_byte_q} : upright;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || (step_i && last_i)) begin
      place_q <= '0;
      known_q <= 1'b0;
      top_byte_q <= '0;
    end else if (remember) begin
      place_q <= next_place;
      known_q <= known_q || wraps;
      top_byte_q <= upright[8*Lanes-1-:8];
      previous_q <= group_i;
    end
  end

  ram #(
      .Width(8 * Lanes),
      .Depth(MaxPeriod)
  ) u_ram (
      .clk_i,
      .write_i     (remember),
      .write_addr_i(place_q[AddrBits-1:0]),
      .write_data_i(group_i),
      .read_i      (remember && period_i != 6'd1),
      .read_addr_i (next_place[AddrBits-1:0]),
      .read_data_o (stored)
  );
endmodule
