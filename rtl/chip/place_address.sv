// Where a beat of a place lies: in the unified buffer if its offset is within the room planned
// there, and otherwise spilled to external memory. Combinational.
module place_address
  import dovela_pkg::*;
(
    input  place_t                       place_i,
    input  logic   [  BeatCountBits-1:0] offset_i,
    output logic                         unified_o,
    output logic   [BeatAddressBits-1:0] address_o
);
  localparam int Bits = BeatAddressBits - BurstLengthBits;

  logic [BeatCountBits-BurstLengthBits-1:0] burst;

  assign burst = offset_i[BeatCountBits-1:BurstLengthBits];
  assign unified_o = burst < $bits(burst)'(place_i.room);
  assign address_o = {
    unified_o ? Bits'(burst) + Bits'(place_i.unified) : Bits'(burst) + Bits'(place_i.external),
    offset_i[BurstLengthBits-1:0]
  };
endmodule
