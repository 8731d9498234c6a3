// Queues finished sums and takes out the array's skew: each column writes its own memory, a clock
// after the column before. A row of sums is offered two clocks after its last column came.
//
// Writes cannot wait, so a place is reserved beforehand, while room_o is high. Depth is a power
// of two; Depth + 1 rows can be reserved and not yet taken.
module sum_fifo #(
    parameter int Cols  = 16,
    parameter int Depth = 128
) (
    input logic clk_i,
    input logic rst_ni,

    output logic room_o,
    input  logic reserve_i,

    input wire        write_i [Cols],
    input wire [39:0] totals_i[Cols],

    output logic               sum_valid_o,
    input  logic               sum_ready_i,
    output logic [Cols*40-1:0] sum_data_o
);
  localparam int AddrBits = $clog2(Depth);
  localparam int CountBits = AddrBits + 1;

  logic [CountBits-1:0] reserved_q, complete_q;
  logic [AddrBits-1:0] read_addr_q;
  logic pop;

  assign room_o = !reserved_q[AddrBits];
  assign pop = complete_q != '0 && (!sum_valid_o || sum_ready_i);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      reserved_q  <= '0;
      complete_q  <= '0;
      read_addr_q <= '0;
      sum_valid_o <= 1'b0;
    end else begin
      reserved_q  <= reserved_q + CountBits'(reserve_i) - CountBits'(pop);
      complete_q  <= complete_q + CountBits'(write_i[Cols-1]) - CountBits'(pop);
      sum_valid_o <= pop || (sum_valid_o && !sum_ready_i);
      if (pop) read_addr_q <= read_addr_q + 1'b1;
    end
  end

  for (genvar c = 0; c < Cols; c++) begin : g_column
    logic [AddrBits-1:0] write_addr_q;

    if (c == 0) begin : g_counted
      always_ff @(posedge clk_i) begin
        if (!rst_ni) write_addr_q <= '0;
        else if (write_i[c]) write_addr_q <= write_addr_q + 1'b1;
      end
    end else begin : g_passed_on
      always_ff @(posedge clk_i) write_addr_q <= g_column[c-1].write_addr_q;
    end

    ram #(
        .Width(40),
        .Depth(Depth)
    ) u_sums (
        .clk_i,
        .write_i     (write_i[c]),
        .write_addr_i(write_addr_q),
        .write_data_i(totals_i[c]),
        .read_i      (pop),
        .read_addr_i (read_addr_q),
        .read_data_o (sum_data_o[c*40+:40])
    );
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(depth_is_a_power_of_two_from_two, $countones(Depth) == 1 && Depth >= 2)
  `DOVELA_ASSERT(a_reservation_has_room, reserve_i, room_o)
  `DOVELA_ASSERT(a_write_was_reserved, write_i[Cols-1], complete_q < reserved_q)
  `DOVELA_STREAM(sums_are_held, sum_valid_o, sum_ready_i, sum_data_o)
`endif
endmodule
