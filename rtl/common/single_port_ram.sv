// A `ram` with one address, for a memory that is never read and written in the same clock.
// Replace this module too, to map such memories onto single-port macros, which are smaller.
//
// Read data appears one clock after read_i and holds until the next read. If a read does meet a
// write, the write must happen, and the read may return anything.
module single_port_ram #(
    parameter  int Width    = 8,
    parameter  int Depth    = 16,
    parameter  int Lanes    = 1,
    localparam int AddrBits = $clog2(Depth)
) (
    input  logic                clk_i,
    input  logic [AddrBits-1:0] addr_i,
    input  logic [   Lanes-1:0] write_i,
    input  logic [   Width-1:0] write_data_i,
    input  logic                read_i,
    output logic [   Width-1:0] read_data_o
);
  ram #(
      .Width(Width),
      .Depth(Depth),
      .Lanes(Lanes)
  ) u_ram (
      .clk_i,
      .write_i,
      .write_addr_i(addr_i),
      .write_data_i,
      .read_i,
      .read_addr_i (addr_i),
      .read_data_o
  );
endmodule
