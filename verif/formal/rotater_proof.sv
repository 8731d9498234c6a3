// The rotater is a ring of 2N bytes, or of N byte pairs: after any mix of narrow and wide turns,
// every byte that was loaded lies one place further on for each narrow turn, two for each wide.
module rotater_proof #(
    parameter  int Units     = 4,                 // a power of two
    localparam int PlaceBits = $clog2(2 * Units)
) (
    input logic                 clk_i,
    input logic                 load_i,
    input logic                 rotate_i,
    input logic                 wide_i,
    input logic [ 16*Units-1:0] row_i,
    input logic [PlaceBits-1:0] pick_i
);
  logic loaded_q = 1'b0;
  logic [16*Units-1:0] ring_o;
  logic [PlaceBits-1:0] place_q;
  logic [PlaceBits:0] narrow_turns_q, wide_turns_q;
  logic [7:0] byte_q;

  rotater #(.Units(Units)) u_dut (.*);

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      loaded_q <= 1'b1;
      place_q <= pick_i;
      byte_q <= row_i[pick_i*8+:8];
      narrow_turns_q <= '0;
      wide_turns_q <= '0;
    end else if (rotate_i) begin
      place_q <= place_q + (wide_i ? 2 : 1);
      narrow_turns_q <= narrow_turns_q + !wide_i;
      wide_turns_q <= wide_turns_q + wide_i;
    end
  end

  always_comb begin
    if (loaded_q) begin
      in_its_place : assert (ring_o[place_q*8+:8] == byte_q);
      whole_narrow_ring : cover (narrow_turns_q == 2 * Units && wide_turns_q == '0);
      whole_wide_ring : cover (wide_turns_q == Units && narrow_turns_q == '0);
    end
  end
endmodule
