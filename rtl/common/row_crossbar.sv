// Brings the words of the row buffer's banks to its readers, and rotates them into place.
//
// A read is shown in the clock of its handshake, its banks answer in the next, and its data appears
// in the one after. Reads that are shown together use different banks.
module row_crossbar #(
    parameter  int                    PortBytes  = 8,
    parameter  int                    Regions    = 2,
    parameter  int                    Readers    = 2,
    parameter  logic [32*Readers-1:0] ReadBytes  = {Readers{32'(PortBytes)}},
    localparam int                    PortBits   = 8 * PortBytes,
    localparam int                    ByteBits   = $clog2(PortBytes),
    localparam int                    RegionBits = $clog2(Regions)
) (
    input  logic                  clk_i,
    input  logic [   Readers-1:0] granted_i,
    // A read's first byte within a pair of words, and the regions of its two words.
    input  wire  [    ByteBits:0] start_i      [Readers],
    input  wire  [RegionBits-1:0] even_region_i[Readers],
    input  wire  [RegionBits-1:0] odd_region_i [Readers],
    input  wire  [  PortBits-1:0] even_word_i  [Regions],
    input  wire  [  PortBits-1:0] odd_word_i   [Regions],
    output wire  [  PortBits-1:0] data_o       [Readers]
);
  localparam int FineBits = ByteBits - 1;

  // A read's pair of words is folded into one word, or into a half for a narrow reader. Where
  // regions outnumber readers, each region does that for all of them, and they choose among half
  // as many bits or fewer. Otherwise each reader chooses first, which is a level shallower.
  localparam bit Shared = Regions > Readers;

  if (Shared) begin : g_shared
    wire [  PortBits-1:0] whole[Regions];
    wire [PortBits/2-1:0] half [Regions];

    for (genvar k = 0; k < Regions; k++) begin : g_region
      logic [ByteBits:0] start_q;
      logic crosses_q;

      // A read starts in the region of its odd word. Its even word may be the next region's first.
      always_ff @(posedge clk_i) begin
        for (int r = 0; r < Readers; r++) begin
          if (granted_i[r] && odd_region_i[r] == RegionBits'(k)) begin
            {start_q, crosses_q} <= {start_i[r], even_region_i[r] != odd_region_i[r]};
          end
        end
      end

      ring_fold #(
          .InBytes (2 * PortBytes),
          .OutBytes(PortBytes)
      ) u_whole (
          .ring_i ({odd_word_i[k], crosses_q ? even_word_i[(k+1)%Regions] : even_word_i[k]}),
          .start_i(start_q),
          .ring_o (whole[k])
      );

      ring_fold #(
          .InBytes (PortBytes),
          .OutBytes(PortBytes / 2)
      ) u_half (
          .ring_i (whole[k]),
          .start_i(start_q[ByteBits-1:0]),
          .ring_o (half[k])
      );
    end
  end

  for (genvar r = 0; r < Readers; r++) begin : g_reader
    localparam int Bytes = ReadBytes[32*r+:32];
    localparam int Bits = 8 * Bytes;
    localparam bit Whole = Bytes == PortBytes;
    localparam int HeldBytes = Whole ? PortBytes : PortBytes / 2;
    localparam int StartBits = Shared ? $clog2(HeldBytes) : ByteBits + 1;
    localparam int TurnBits = Whole ? FineBits : $clog2(Bytes);

    logic granted_q;
    logic [StartBits-1:0] start_q;
    logic [RegionBits-1:0] odd_q;
    logic [FineBits-1:0] fine_q;
    logic [8*HeldBytes-1:0] folded, turned, held_q;
    logic [Bits-1:0] ring;

    if (!Shared) begin : g_own_fold
      logic [RegionBits-1:0] even_q;

      always_ff @(posedge clk_i) even_q <= even_region_i[r];

      ring_fold #(
          .InBytes (2 * PortBytes),
          .OutBytes(HeldBytes)
      ) u_fold (
          .ring_i ({odd_word_i[odd_q], even_word_i[even_q]}),
          .start_i(start_q),
          .ring_o (folded)
      );
    end else if (Whole) begin : g_shared_whole
      assign folded = g_shared.whole[odd_q];
    end else begin : g_shared_half
      assign folded = g_shared.half[odd_q];
    end

    // Only the longest step of a rotation comes before the register, since the memories are far
    // apart and answer late. For a narrow reader, the fold was that step.
    if (Whole) begin : g_swap
      assign turned = start_q[FineBits] ? {folded[Bits/2-1:0], folded[Bits-1:Bits/2]} : folded;
    end else begin : g_no_swap
      assign turned = folded;
    end

    always_ff @(posedge clk_i) begin
      {granted_q, start_q, odd_q} <= {granted_i[r], start_i[r][StartBits-1:0], odd_region_i[r]};
      if (granted_q) {held_q, fine_q} <= {turned, start_q[FineBits-1:0]};
    end

    if (Bytes == HeldBytes) begin : g_as_held
      assign ring = held_q;
    end else begin : g_narrower
      ring_fold #(
          .InBytes (HeldBytes),
          .OutBytes(Bytes)
      ) u_fold (
          .ring_i (held_q),
          .start_i(fine_q),
          .ring_o (ring)
      );
    end

    assign data_o[r] = {PortBytes / Bytes{Bits'({ring, ring} >> {fine_q[TurnBits-1:0], 3'b0})}};
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  for (genvar r = 0; r < Readers; r++) begin : g_reader_rules
    localparam int Bytes = ReadBytes[32*r+:32];
    `DOVELA_REQUIRE(a_read_is_a_power_of_two_up_to_a_word,
        $countones(Bytes) == 1 && Bytes <= PortBytes)
  end
`endif
endmodule
