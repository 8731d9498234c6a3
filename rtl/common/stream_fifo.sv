// A queue in RAM that holds Depth + 1 items; Depth is a power of two, at least 2.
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

  // The top bit counts laps, which tells full from empty.
  logic [AddrBits:0] write_q, read_q;
  logic push, pop;

  assign in_ready_o = write_q != {~read_q[AddrBits], read_q[AddrBits-1:0]};
  assign push = in_valid_i && in_ready_o;
  assign pop = write_q != read_q && (!out_valid_o || out_ready_i);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      write_q <= '0;
      read_q <= '0;
      out_valid_o <= 1'b0;
    end else begin
      if (push) write_q <= write_q + 1'b1;
      if (pop) read_q <= read_q + 1'b1;
      out_valid_o <= pop || (out_valid_o && !out_ready_i);
    end
  end

  ram #(
      .Width(Width),
      .Depth(Depth)
  ) u_ram (
      .clk_i,
      .write_i     (push),
      .write_addr_i(write_q[AddrBits-1:0]),
      .write_data_i(in_data_i),
      .read_i      (pop),
      .read_addr_i (read_q[AddrBits-1:0]),
      .read_data_o (out_data_o)
  );
endmodule
