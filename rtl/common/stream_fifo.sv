// A queue that holds Depth + 1 items; Depth is a power of two, at least 2.
// An item comes out two clocks after it went in, at one a clock.
//
// A handshake is a clock with valid and ready both high. Once valid rises it stays high, with
// the same data, until the handshake. Every stream in Dovela follows this rule.
module stream_fifo #(
    parameter int Width = 8,
    parameter int Depth = 4
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             in_valid_i,
    output logic             in_ready_o,
    input  logic [Width-1:0] in_data_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [Width-1:0] out_data_o
);
  localparam int AddrBits = $clog2(Depth);

  logic [AddrBits-1:0] write_q, read_q, next_write, next_read;
  logic stored_q, push, pop;

  assign next_write = write_q + 1'b1;
  assign next_read = read_q + 1'b1;
  assign push = in_valid_i && in_ready_o;
  assign pop = stored_q && (!out_valid_o || out_ready_i);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      write_q <= '0;
      read_q <= '0;
      {in_ready_o, stored_q, out_valid_o} <= 3'b100;
    end else begin
      if (push) write_q <= next_write;
      if (pop) read_q <= next_read;
      // The flags are registers, so that no comparison lies in a neighbour's path.
      if (push != pop) begin
        in_ready_o <= pop || next_write != read_q;
        stored_q   <= push || next_read != write_q;
      end
      out_valid_o <= pop || (out_valid_o && !out_ready_i);
    end
  end

  // No SRAM compiler serves a memory of under 8 words or under 256 bits.
  if (Depth < 8 || Width * Depth < 256) begin : g_tiny
    register_file #(
        .Width(Width),
        .Depth(Depth)
    ) u_items (
        .clk_i,
        .write_i     (push),
        .write_addr_i(write_q),
        .write_data_i(in_data_i),
        .read_i      (pop),
        .read_addr_i (read_q),
        .read_data_o (out_data_o)
    );
  end else begin : g_large
    ram #(
        .Width(Width),
        .Depth(Depth)
    ) u_items (
        .clk_i,
        .write_i     (push),
        .write_addr_i(write_q),
        .write_data_i(in_data_i),
        .read_i      (pop),
        .read_addr_i (read_q),
        .read_data_o (out_data_o)
    );
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(depth_is_a_power_of_two_from_two, $countones(Depth) == 1 && Depth >= 2)
  `DOVELA_ASSERT(a_read_meets_no_write, push && pop, write_q != read_q)
  `DOVELA_STREAM(input_is_held, in_valid_i, in_ready_o, in_data_i)
  `DOVELA_STREAM(output_is_held, out_valid_o, out_ready_i, out_data_o)
`endif
endmodule
