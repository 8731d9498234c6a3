// Takes the OutBytes bytes from start_i on out of a ring of InBytes, and gives each at its own
// place modulo OutBytes. That is cheaper than a rotation, which is left to a ring of the smaller
// size. Both sizes are powers of two. Combinational.
module ring_fold #(
    parameter int InBytes  = 8,
    parameter int OutBytes = 4
) (
    input  logic [      8*InBytes-1:0] ring_i,
    input  logic [$clog2(InBytes)-1:0] start_i,
    output logic [     8*OutBytes-1:0] ring_o
);
  localparam int Halvings = $clog2(InBytes / OutBytes);

  for (genvar h = 0; h < Halvings; h++) begin : g_halving
    localparam int Bits = 4 * InBytes >> h;
    localparam int PlaceBits = $clog2(Bits / 8);
    logic [Bits-1:0] lower, upper, in_lower, folded;

    if (h == 0) begin : g_first
      assign {upper, lower} = ring_i;
    end else begin : g_later
      assign {upper, lower} = g_halving[h-1].folded;
    end

    // Places from the start on lie in the half where the bytes begin, and the rest in the other.
    assign in_lower = ({Bits{1'b1}} << {start_i[PlaceBits-1:0], 3'b0}) ^ {Bits{start_i[PlaceBits]}};
    assign folded = (lower & in_lower) | (upper & ~in_lower);
  end

  assign ring_o = g_halving[Halvings-1].folded;

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(sizes_are_powers_of_two, $countones(InBytes) == 1 && $countones(OutBytes) == 1)
  `DOVELA_REQUIRE(the_ring_shrinks_to_two_bytes_or_more, InBytes > OutBytes && OutBytes >= 2)
`endif
endmodule
