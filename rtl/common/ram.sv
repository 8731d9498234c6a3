// The one memory wrapper: a write port with an enable for each of Lanes equal parts of the word,
// and a read port. Replace this module to map Dovela onto SRAM macros.
//
// Read data appears one clock after read_i and holds until the next read. No user reads the
// lanes that it writes in the same clock, so what such a read returns is free.
module ram #(
    parameter  int Width    = 8,
    parameter  int Depth    = 16,
    parameter  int Lanes    = 1,
    localparam int AddrBits = $clog2(Depth)
) (
    input  logic                clk_i,
    input  logic [   Lanes-1:0] write_i,
    input  logic [AddrBits-1:0] write_addr_i,
    input  logic [   Width-1:0] write_data_i,
    input  logic                read_i,
    input  logic [AddrBits-1:0] read_addr_i,
    output logic [   Width-1:0] read_data_o
);
  localparam int LaneBits = Width / Lanes;

  (* no_rw_check *) logic [Width-1:0] mem[Depth];

  // One assignment a word simulates several times as fast as one a lane.
  function automatic logic [Width-1:0] merged(input logic [Width-1:0] old);
    for (int i = 0; i < Lanes; i++) begin
      merged[i*LaneBits+:LaneBits] =
          write_i[i] ? write_data_i[i*LaneBits+:LaneBits] : old[i*LaneBits+:LaneBits];
    end
  endfunction

  always_ff @(posedge clk_i) begin
    if (read_i) read_data_o <= mem[read_addr_i];
    if (|write_i) mem[write_addr_i] <= merged(mem[write_addr_i]);
  end
endmodule
