// The wrapper of every SRAM: a write port with an enable for each of Lanes equal parts of the word,
// and a read port. Replace this module to map Dovela onto SRAM macros.
//
// Read data appears one clock after read_i and holds until the next read. Lanes that are written
// in the clock in which they are read may return anything, and no user relies on them. In
// simulation they return garbage, so that a user that did would fail.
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

`ifndef SYNTHESIS
  // A simulation that measures coverage has no garbage, which would count as toggles.
  // verilator coverage_off
  bit quiet;
  initial quiet = $test$plusargs("dovela_quiet") != 0;
  // verilator coverage_on
`endif

  // One assignment a word simulates several times as fast as one a lane.
  function automatic logic [Width-1:0] merged(input logic [Width-1:0] old);
    for (int i = 0; i < Lanes; i++) begin
      merged[i*LaneBits+:LaneBits] =
          write_i[i] ? write_data_i[i*LaneBits+:LaneBits] : old[i*LaneBits+:LaneBits];
    end
  endfunction

  always_ff @(posedge clk_i) begin
    if (read_i) read_data_o <= mem[read_addr_i];
`ifndef SYNTHESIS
    // verilator coverage_off
    if (read_i && (|write_i) && read_addr_i == write_addr_i && !quiet) begin
      read_data_o <= spoiled(mem[read_addr_i]);
    end
    // verilator coverage_on
`endif
    if (|write_i) mem[write_addr_i] <= merged(mem[write_addr_i]);
  end

`ifndef SYNTHESIS
  // The inverse of the old lanes is never right, and is the same in every simulator.
  // verilator coverage_off
  function automatic logic [Width-1:0] spoiled(input logic [Width-1:0] old);
    for (int i = 0; i < Lanes; i++) begin
      spoiled[i*LaneBits+:LaneBits] = old[i*LaneBits+:LaneBits] ^ {LaneBits{write_i[i]}};
    end
  endfunction
  // verilator coverage_on

  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(lanes_divide_the_word, Lanes > 0 && Width % Lanes == 0)
  `DOVELA_REQUIRE(depth_is_at_least_two, Depth >= 2)
`endif
endmodule
