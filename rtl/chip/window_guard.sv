// Turns a burst within the image into a bus address, and says whether all of it lies inside the
// window that the host granted. One register stage, which loads on enable_i.
// The image starts on a burst boundary, so no burst crosses 4 KiB.
module window_guard
  import dovela_pkg::*;
#(
    parameter int BeatBytes = 16
) (
    input  logic                         clk_i,
    input  logic                         enable_i,
    input  grant_t                       grant_i,
    input  logic   [BeatAddressBits-1:0] address_i,
    input  logic   [BurstLengthBits-1:0] length_i,
    output logic   [               31:0] address_o,
    output logic   [BurstLengthBits-1:0] length_o,
    output logic                         inside_o
);
  localparam int BeatBits = $clog2(BeatBytes);
  localparam int Bits = BeatAddressBits + BeatBits + 1;

  logic [Bits-1:0] first_q, end_q;

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      first_q <= (Bits'(grant_i.image) << ImageAlignBits) + (Bits'(address_i) << BeatBits);
      end_q <= (Bits'(grant_i.image) << ImageAlignBits) +
          ((Bits'(address_i) + Bits'(length_i) + 1'b1) << BeatBits);
      length_o <= length_i;
    end
  end

  assign address_o = first_q[31:0];
  assign inside_o = first_q >= Bits'(grant_i.low) && end_q <= Bits'(grant_i.high) &&
      end_q <= Bits'(33'h1_0000_0000);
endmodule
