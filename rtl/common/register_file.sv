// A memory that is too small for an SRAM macro, so it is made of flip-flops. It has the ports and
// the timing of a `ram` with one lane.
module register_file #(
    parameter  int Width    = 8,
    parameter  int Depth    = 4,
    localparam int AddrBits = $clog2(Depth)
) (
    input  logic                clk_i,
    input  logic                write_i,
    input  logic [AddrBits-1:0] write_addr_i,
    input  logic [   Width-1:0] write_data_i,
    input  logic                read_i,
    input  logic [AddrBits-1:0] read_addr_i,
    output logic [   Width-1:0] read_data_o
);
  (* no_rw_check *) logic [Width-1:0] mem[Depth];

  always_ff @(posedge clk_i) begin
    if (read_i) read_data_o <= mem[read_addr_i];
    if (write_i) mem[write_addr_i] <= write_data_i;
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(depth_is_at_least_two, Depth >= 2)
`endif
endmodule
