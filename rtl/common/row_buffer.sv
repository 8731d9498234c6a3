// Raw bytes, read and written PortBytes at a time at any byte address, modulo Bytes.
//
// Each region keeps its even and its odd words in two RAMs, so an access takes one clock.
// Readers in different regions proceed together; in one region the lowest port goes first.
// Reader r's address is read_addr_i[r*AddressBits+:AddressBits]. Its data appears in
// read_data_o[r] two clocks after its handshake, and holds until its next data.
// It gets ReadBytes[32*r+:32] bytes, a power of two, which repeat to fill its port.
// The write port takes a write every clock, of bytes write_low_i <= i < write_high_i.
// A read whose handshake comes two or more clocks after a write sees it.
module row_buffer
  import dovela_pkg::*;
#(
    parameter  int                    Bytes     = 256,
    parameter  int                    PortBytes = 8,
    parameter  int                    Regions   = 2,
    parameter  int                    Readers   = 2,
    parameter  logic [32*Readers-1:0] ReadBytes = {Readers{32'(PortBytes)}},
    localparam int                    PortBits  = 8 * PortBytes,
    localparam int                    RangeBits = $clog2(PortBytes) + 1
) (
    input  logic                           clk_i,
    input  logic [            Readers-1:0] read_valid_i,
    output logic [            Readers-1:0] read_ready_o,
    // Addresses wrap, so their bits above the buffer's size mean nothing.
    // verilator lint_off UNUSEDSIGNAL
    input  logic [Readers*AddressBits-1:0] read_addr_i,
    input  logic [        AddressBits-1:0] write_addr_i,
    // verilator lint_on UNUSEDSIGNAL
    output wire  [           PortBits-1:0] read_data_o  [Readers],
    input  logic                           write_valid_i,
    input  logic [           PortBits-1:0] write_data_i,
    input  logic [          RangeBits-1:0] write_low_i,
    input  logic [          RangeBits-1:0] write_high_i
);
  localparam int ByteBits = $clog2(PortBytes);
  localparam int PairBits = $clog2(Bytes / PortBytes) - 1;
  localparam int RegionBits = $clog2(Regions);
  localparam int LineBits = PairBits - RegionBits;

  // An access that starts in an odd word ends in the even word of the next pair.
  function automatic logic [PairBits-1:0] pair(input logic [PairBits:0] word, input logic odd);
    pair = word[PairBits:1] + PairBits'(word[0] && !odd);
  endfunction

  // The bytes of a pair from `first` up to `stop`, which is at most a word on, and may wrap.
  function automatic logic [2*PortBytes-1:0] between(input logic [ByteBits:0] first,
                                                     input logic [ByteBits:0] stop);
    logic [2*PortBytes-1:0] all;
    all = '1;
    between = (all << first) ^ (all << stop) ^ {2 * PortBytes{stop < first}};
  endfunction

  // A rotation. It is done in two parts, with the short steps after a register.
  function automatic logic [PortBits-1:0] raised(input logic [PortBits-1:0] data,
                                                 input logic [ByteBits-1:0] bytes);
    raised = PortBits'(({data, data} << {bytes, 3'b0}) >> PortBits);
  endfunction

  wire [PairBits-1:0] read_pair [2*Readers];
  wire [  ByteBits:0] read_start[  Readers];
  wire [RegionBits-1:0] even_region[Readers], odd_region[Readers];
  wire [PortBits-1:0] even_word[Regions], odd_word[Regions];
  logic [PortBits-1:0] write_data_q, write_data;
  logic [1:0] write_fine_q;
  logic [2*PortBytes-1:0] write_enable;
  logic [ByteBits:0] write_first_q, write_stop_q;
  logic [PairBits:0] write_word_q;
  logic writes_q;

  assign write_data   = raised(write_data_q, ByteBits'(write_fine_q));
  assign write_enable = writes_q ? between(write_first_q, write_stop_q) : '0;

  always_ff @(posedge clk_i) begin
    writes_q <= write_valid_i && write_low_i < write_high_i;
    if (write_valid_i) begin
      write_word_q  <= write_addr_i[ByteBits+:PairBits+1];
      write_data_q  <= raised(write_data_i, ByteBits'((write_addr_i >> 2) << 2));
      write_fine_q  <= write_addr_i[1:0];
      write_first_q <= write_addr_i[ByteBits:0] + write_low_i;
      write_stop_q  <= write_addr_i[ByteBits:0] + write_high_i;
    end
  end

  for (genvar r = 0; r < Readers; r++) begin : g_reader
    for (genvar p = 0; p < 2; p++) begin : g_parity
      assign read_pair[2*r+p] = pair(read_addr_i[r*AddressBits+ByteBits+:PairBits+1], p == 1);
    end

    assign read_start[r]  = read_addr_i[r*AddressBits+:ByteBits+1];
    assign even_region[r] = RegionBits'(read_pair[2*r] >> LineBits);
    assign odd_region[r]  = RegionBits'(read_pair[2*r+1] >> LineBits);

    if (r == 0) begin : g_first
      assign read_ready_o[r] = 1'b1;
    end else begin : g_later
      logic [r-1:0] blocked;

      for (genvar other = 0; other < r; other++) begin : g_other
        assign blocked[other] = read_valid_i[other] &&
            (even_region[other] == even_region[r] || odd_region[other] == odd_region[r]);
      end
      assign read_ready_o[r] = blocked == '0;
    end
  end

  row_crossbar #(
      .PortBytes(PortBytes),
      .Regions  (Regions),
      .Readers  (Readers),
      .ReadBytes(ReadBytes)
  ) u_crossbar (
      .clk_i,
      .granted_i    (read_valid_i & read_ready_o),
      .start_i      (read_start),
      .even_region_i(even_region),
      .odd_region_i (odd_region),
      .even_word_i  (even_word),
      .odd_word_i   (odd_word),
      .data_o       (read_data_o)
  );

  for (genvar b = 0; b < 2 * Regions; b++) begin : g_bank
    localparam int Parity = b % 2;
    logic [PairBits-1:0] write_pair;
    logic [Readers-1:0] wanted;
    logic [PortBits-1:0] word;
    logic [LineBits-1:0] line[Readers]  /*verilator split_var*/;

    assign write_pair = pair(write_word_q, Parity == 1);
    assign line[Readers-1] = LineBits'(read_pair[2*(Readers-1)+Parity]);
    if (Parity == 1) begin : g_odd
      assign odd_word[b/2] = word;
    end else begin : g_even
      assign even_word[b/2] = word;
    end
    for (genvar r = 0; r < Readers; r++) begin : g_request
      assign wanted[r] = read_valid_i[r] && (read_pair[2*r+Parity] >> LineBits) == PairBits'(b / 2);
    end
    for (genvar r = 0; r < Readers - 1; r++) begin : g_priority
      assign line[r] = wanted[r] ? LineBits'(read_pair[2*r+Parity]) : line[r+1];
    end

    ram #(
        .Width(PortBits),
        .Depth(1 << LineBits),
        .Lanes(PortBytes)
    ) u_ram (
        .clk_i,
        .write_i     ((write_pair >> LineBits) == PairBits'(b / 2) ?
                      write_enable[Parity*PortBytes+:PortBytes] : '0),
        .write_addr_i(LineBits'(write_pair)),
        .write_data_i(write_data),
        .read_i(|wanted),
        .read_addr_i(line[0]),
        .read_data_o(word)
    );
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_REQUIRE(port_is_a_power_of_two_from_four, $countones(PortBytes) == 1 && PortBytes >= 4)
  `DOVELA_REQUIRE(size_is_a_power_of_two, $countones(Bytes) == 1)
  `DOVELA_REQUIRE(regions_are_a_power_of_two_from_two, $countones(Regions) == 1 && Regions >= 2)
  for (genvar b = 0; b < 2 * Regions; b++) begin : g_bank_rules
    `DOVELA_ALWAYS(one_reader_wins, |g_bank[b].wanted,
        `DOVELA_ONE_HOT0(g_bank[b].wanted & read_ready_o))
  end
`endif
endmodule
