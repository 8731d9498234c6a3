// Reads an array job's windows from the row buffer, at a vector a clock, with no copy of them.
// Loops, innermost first: x, y, byte pass, tile, tap x, tap y, chunk. Values lose their zero
// point, and padding becomes 0. The job is held at the input until its last read is addressed.
module array_feeder
  import dovela_pkg::*;
  import chip_pkg::*;
#(
    parameter int Rows = 16
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    input  logic                            job_valid_i,
    output logic                            job_ready_o,
    input  feeder_job_t                     job_i,
    output logic                            read_valid_o,
    input  logic                            read_ready_i,
    output logic          [AddressBits-1:0] read_addr_o,
    input  logic          [    16*Rows-1:0] read_data_i,
    output logic                            value_valid_o,
    input  logic                            value_ready_i,
    output logic          [     9*Rows-1:0] value_data_o,
    output vector_flags_t                   value_flags_o
);
  localparam int Depth = 8;
  localparam int VectorBits = $bits(vector_flags_t) + 9 * Rows;
  localparam int RangeBits = $clog2(Rows) + 2;

  typedef struct packed {
    vector_flags_t flags;
    logic wide;
    logic is_signed;
    logic [7:0] zero_point;
  } meaning_t;

  meaning_t addressed_q, asking, reading_q, arrived_q;
  logic [6:0] first, last, advance;
  logic [AddressBits-1:0] addr;
  logic [RangeBits-1:0] low, high, asking_low, asking_high;
  logic [2*Rows-1:0] reading_exists_q, arrived_exists_q;
  logic [9*Rows-1:0] vector_q;
  vector_flags_t vector_flags_q;
  logic [VectorBits-1:0] queued;
  logic queued_valid, queued_ready;
  logic [2:0] flying_q;
  logic [$clog2(Depth):0] owed_q;
  logic busy_q, addr_valid_q, addr_ready, step, high_pass, unused_ready, unused_first;

  assign step = busy_q && !owed_q[$clog2(Depth)] && (!addr_valid_q || addr_ready);
  assign job_ready_o = step && last == '1;
  assign high_pass = !first[2];
  assign unused_first = first[6];

  loop_nest #(
      .Levels(7),
      .Width (CountBits)
  ) u_loops (
      .clk_i,
      .start_i(!busy_q),
      .step_i(step),
      .count_i({
        job_i.points.chunks,
        job_i.taps.y.count,
        job_i.taps.x.count,
        job_i.tiles,
        CountBits'(1) << job_i.wide,
        job_i.points.rows,
        job_i.points.columns
      }),
      .first_o(first),
      .last_o(last),
      .advance_o(advance)
  );

  window_walker #(
      .Levels   (7),
      .RowLevels(7'b0100010),
      .ColLevels(7'b1011001),
      .Bytes    (2 * Rows)
  ) u_walker (
      .clk_i,
      .start_i(!busy_q),
      .step_i(step),
      .advance_i(advance),
      .window_i(job_i.source),
      .row_stride_i({job_i.taps.y.stride, job_i.source.y_stride}),
      .col_stride_i({
        job_i.source.c_stride,
        job_i.taps.x.stride,
        OffsetBits'(Rows) << job_i.wide,
        job_i.source.x_stride
      }),
      .limit_i((last[3] ? RangeBits'(job_i.last_rows) : RangeBits'(Rows)) << job_i.wide),
      .addr_o(addr),
      .low_o(low),
      .high_o(high)
  );

  // The row buffer's ready comes too late in the clock to reach the loops.
  skid_buffer #(
      .Width($bits(meaning_t) + AddressBits + 2 * RangeBits)
  ) u_reads (
      .clk_i,
      .rst_ni,
      .in_valid_i (addr_valid_q),
      .in_ready_o (addr_ready),
      .in_data_i  ({addressed_q, addr, low, high}),
      .out_valid_o(read_valid_o),
      .out_ready_i(read_ready_i),
      .out_data_o ({asking, read_addr_o, asking_low, asking_high})
  );

  function automatic logic [9*Rows-1:0] values(input logic [8:0] zero);
    logic [7:0] value;
    for (int r = 0; r < Rows; r++) begin
      value = !arrived_q.wide ? read_data_i[8*r+:8] :
          arrived_q.flags.high ? read_data_i[16*r+8+:8] : read_data_i[16*r+:8];
      values[9*r+:9] = (arrived_q.wide ? arrived_exists_q[2*r] : arrived_exists_q[r]) ?
          {value[7] && arrived_q.is_signed, value} - zero : '0;
    end
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_q <= 1'b0;
      addr_valid_q <= 1'b0;
      flying_q <= '0;
      owed_q <= '0;
    end else begin
      busy_q <= job_valid_i && !job_ready_o;
      addr_valid_q <= step || (addr_valid_q && !addr_ready);
      flying_q <= {flying_q[1:0], read_valid_o && read_ready_i};
      owed_q <= owed_q + $bits(owed_q)'(step) - $bits(owed_q)'(queued_valid && queued_ready);
    end
    if (step) begin
      addressed_q.flags.switches <= &first[2:0];
      addressed_q.flags.restart <= &first[1:0];
      addressed_q.flags.first <= &first[5:2];
      addressed_q.flags.last <= &last[5:2];
      addressed_q.flags.high <= high_pass;
      addressed_q.wide <= job_i.wide;
      addressed_q.is_signed <= job_i.wide ? high_pass : !job_i.is_unsigned;
      addressed_q.zero_point <= job_i.zero_point;
    end
    reading_q <= asking;
    arrived_q <= reading_q;
    reading_exists_q <= ({2 * Rows{1'b1}} << asking_low) & ~({2 * Rows{1'b1}} << asking_high);
    arrived_exists_q <= reading_exists_q;
    if (flying_q[1]) begin
      vector_q <= values({arrived_q.zero_point[7] && arrived_q.is_signed, arrived_q.zero_point});
      vector_flags_q <= arrived_q.flags;
    end
  end

  stream_fifo #(
      .Width(VectorBits),
      .Depth(Depth)
  ) u_vectors (
      .clk_i,
      .rst_ni,
      .in_valid_i (flying_q[2]),
      .in_ready_o (unused_ready),
      .in_data_i  ({vector_flags_q, vector_q}),
      .out_valid_o(queued_valid),
      .out_ready_i(queued_ready),
      .out_data_o (queued)
  );

  // The array's ready comes from its far edge.
  skid_buffer #(
      .Width(VectorBits)
  ) u_values (
      .clk_i,
      .rst_ni,
      .in_valid_i (queued_valid),
      .in_ready_o (queued_ready),
      .in_data_i  (queued),
      .out_valid_o(value_valid_o),
      .out_ready_i(value_ready_i),
      .out_data_o ({value_flags_o, value_data_o})
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_STREAM(job_is_held, job_valid_i, job_ready_o, job_i)
  `DOVELA_ASSERT(vector_queue_has_room, flying_q[2], u_vectors.in_ready_o)
  `DOVELA_ASSERT(vectors_stay_within_their_credits, queued_valid,
      owed_q != '0 && 32'(owed_q) <= Depth)
`endif
endmodule
