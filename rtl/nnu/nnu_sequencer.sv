// Turns a job into operations, one for each repetition of an instruction, at one a clock.
// Repeats and points cost no clock; three clocks pass between jobs.
//
// Three stages (decode, offset, address) move together whenever op_ready_i is high. An operation
// is its instruction, with the step routed nowhere except in the last repetition.
module nnu_sequencer
  import dovela_pkg::*;
#(
    parameter  int Units      = 4,
    parameter  int Lanes      = 4,
    parameter  int PortBytes  = 16,
    localparam int RangeBits  = $clog2(PortBytes) + 1,
    localparam int ExtentBits = $clog2(8 * Units) + 1,
    localparam int SliceBits  = $clog2(2 * Units / Lanes)
) (
    input  logic                               clk_i,
    input  logic                               rst_ni,
    input  logic                               job_valid_i,
    output logic                               job_ready_o,
    // Held from the clock after its handshake until the next one.
    input  nnu_job_t                           job_i,
    output logic                               fetch_run_o,
    output logic             [  CountBits-1:0] fetch_passes_o,
    input  logic                               fetch_valid_i,
    output logic                               fetch_ready_o,
    input  nnu_instruction_t                   fetch_instruction_i,
    input  logic                               fetch_ends_point_i,
    output logic                               op_valid_o,
    input  logic                               op_ready_i,
    output nnu_instruction_t                   op_instruction_o,
    output logic                               op_wide_o,
    output logic             [           15:0] op_pad_o,
    // The accumulators restart.
    output logic                               op_fresh_o,
    // Earlier results must be written first.
    output logic                               op_waits_o,
    output logic                               op_ends_job_o,
    output logic             [AddressBits-1:0] op_read_addr_o,
    output logic             [  RangeBits-1:0] op_read_low_o,
    output logic             [  RangeBits-1:0] op_read_high_o,
    output logic             [            6:0] op_weight_row_o,
    output logic                               op_two_beats_o,
    output logic             [            6:0] op_parameter_o,
    output logic             [  SliceBits-1:0] op_last_slice_o,
    // Where the step's bytes go, in the data memory or the weight memory.
    output logic             [AddressBits-1:0] op_write_addr_o,
    output logic             [ ExtentBits-1:0] op_write_low_o,
    output logic             [ ExtentBits-1:0] op_write_high_o
);
  localparam int LaneBits = $clog2(Lanes);
  localparam int WidthBits = $clog2(2 * Units) + 1;

  nnu_instruction_t decode_q, offset_q;
  logic running_q, start_q;
  logic [WidthBits-1:0] full_lanes_q;
  logic [5:0] points_q;

  // The decode stage.
  logic decoding_q, ends_point_q, begins_point_q, fresh_q, counted_q, last_repeat_q;
  logic decode, step, first_point, last_point, next_point, ends_job, steps, reads_a;
  logic [15:0] next_repeat_q;
  logic [6:0] weight_base, parameter_entry, index_q, read_index;
  logic [OffsetBits-1:0] tap_row, tap_col;
  logic [AddressBits-1:0] lanes_left;
  wire [OffsetBits-1:0] row[3];
  wire [OffsetBits-1:0] col[3];

  // The offset stage.
  logic offsetting_q, reads_a_q, restarts_q, waits_q, ends_job_q, no_slices;
  logic [WidthBits-1:0] lanes_q;
  logic [6:0] row_q, parameter_q, write_row_q;
  logic [OffsetBits-1:0] read_row_q, read_col_q, out_row_q, out_col_q;
  logic [ ExtentBits-1:0] bytes;

  // The address stage.
  logic [AddressBits-1:0] out_addr;
  logic [ExtentBits-1:0] out_low, out_high;
  logic [WidthBits-1:0] weight_bytes_q;
  logic [6:0] result_row_q;

  // The offset stage reads the job too, so it must move on as a new job comes in.
  assign job_ready_o = !running_q && op_ready_i;
  assign step = decoding_q && op_ready_i;
  assign steps = last_repeat_q && decode_q.route.to != DestinationNone;
  assign next_point = step && last_repeat_q && ends_point_q;
  assign ends_job = last_repeat_q && ends_point_q && last_point;
  assign reads_a = decode_q.data == DataSourceA;
  assign read_index = index_q +
      7'(decode_q.weight == WeightSourceMemory || decode_q.weight == WeightSourceCopy);
  assign no_slices = lanes_q == '0 || offset_q.route.to == DestinationNone;

  assign fetch_run_o = running_q;
  assign fetch_passes_o = job_i.passes;
  assign fetch_ready_o = !decoding_q || (op_ready_i && last_repeat_q);
  assign decode = fetch_valid_i && fetch_ready_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {running_q, start_q, decoding_q, offsetting_q, op_valid_o} <= '0;
    end else begin
      start_q <= job_valid_i && job_ready_o;
      if (step && ends_job) begin
        {running_q, decoding_q} <= '0;
      end else begin
        running_q  <= running_q || (job_valid_i && job_ready_o);
        decoding_q <= fetch_valid_i || !fetch_ready_o;
      end
      if (op_ready_i) {op_valid_o, offsetting_q} <= {offsetting_q, decoding_q};
    end

    if (op_ready_i && offsetting_q) begin
      op_instruction_o <= offset_q;
      {op_wide_o, op_pad_o} <= {job_i.wide, job_i.pad};
      {op_fresh_o, op_waits_o, op_ends_job_o} <= {restarts_q, waits_q, ends_job_q};
      {op_weight_row_o, op_parameter_o, result_row_q} <= {row_q, parameter_q, write_row_q};
      op_two_beats_o <= lanes_q > (WidthBits'(Units) >> job_i.wide);
      op_last_slice_o <= no_slices ? '0 : SliceBits'((lanes_q - 1'b1) >> LaneBits);
      weight_bytes_q <= bytes < ExtentBits'(2 * Units) ? WidthBits'(bytes) : WidthBits'(2 * Units);
    end

    if (step) begin
      offset_q  <= decode_q;
      reads_a_q <= reads_a;
      if (!last_repeat_q) offset_q.route.to <= DestinationNone;
      if (decode_q.scaled) offset_q.step.shift <= decode_q.step.shift + points_q;
      read_row_q <= reads_a ? row[0] + tap_row : row[1];
      read_col_q <= reads_a ? col[0] + tap_col : col[1];
      {out_row_q, out_col_q} <= {row[2], col[2]};
      lanes_q <= lanes_left < AddressBits'(full_lanes_q) ? WidthBits'(lanes_left) : full_lanes_q;
      row_q <= weight_base + index_q;
      write_row_q <= weight_base + read_index;
      {parameter_q, restarts_q, ends_job_q} <= {parameter_entry, fresh_q, ends_job};
      waits_q <= begins_point_q && (job_i.serial || (job_i.fence && first_point));
    end

    if (start_q || next_point) begin
      {begins_point_q, fresh_q} <= '1;
      index_q <= '0;
    end else if (step) begin
      begins_point_q <= 1'b0;
      fresh_q <= (steps && !decode_q.route.from_temp) || (fresh_q && decode_q.op == NnuOpNone);
      index_q <= read_index + 7'(steps && decode_q.route.to == DestinationWeights);
    end

    if (decode) begin
      decode_q <= fetch_instruction_i;
      ends_point_q <= fetch_ends_point_i;
      counted_q <= fetch_instruction_i.repeats == '0;
      last_repeat_q <= fetch_instruction_i.repeats[15:1] == '0 &&
          (fetch_instruction_i.repeats[0] || job_i.count == 1);
      next_repeat_q <= 2;
    end else if (step) begin
      last_repeat_q <= next_repeat_q == (counted_q ? job_i.count : decode_q.repeats);
      next_repeat_q <= next_repeat_q + 1'b1;
    end

    if (start_q) begin
      full_lanes_q <= job_i.chunk_lanes < (NnuLaneBits'(2 * Units) >> job_i.wide) ?
          WidthBits'(job_i.chunk_lanes) : (WidthBits'(2 * Units) >> job_i.wide);
      points_q <= 6'(job_i.data_point) + 6'(job_i.weight_point) - 6'(job_i.output_point);
    end
  end

  nnu_points u_points (
      .clk_i,
      .start_i     (start_q),
      .next_point_i(next_point),
      .next_tap_i  (step && reads_a),
      .job_i,
      .first_o     (first_point),
      .last_o      (last_point),
      .row_o       (row),
      .col_o       (col),
      .tap_row_o   (tap_row),
      .tap_col_o   (tap_col),
      .lanes_left_o(lanes_left),
      .weight_row_o(weight_base),
      .parameter_o (parameter_entry)
  );

  window_address #(
      .Bytes(PortBytes)
  ) u_read (
      .clk_i,
      .enable_i(op_ready_i && offsetting_q),
      .window_i(reads_a_q ? job_i.a : job_i.b),
      .row_i   (read_row_q),
      .col_i   (read_col_q),
      .limit_i (RangeBits'(PortBytes)),
      .addr_o  (op_read_addr_o),
      .low_o   (op_read_low_o),
      .high_o  (op_read_high_o)
  );

  assign bytes = ExtentBits'(lanes_q) <<
      (offset_q.step.size >= WordSizeWord ? 2'd2 : 2'(offset_q.step.size));

  window_address #(
      .Bytes(8 * Units)
  ) u_write (
      .clk_i,
      .enable_i(op_ready_i && offsetting_q),
      .window_i(job_i.out),
      .row_i   (out_row_q),
      .col_i   (out_col_q),
      .limit_i (bytes),
      .addr_o  (out_addr),
      .low_o   (out_low),
      .high_o  (out_high)
  );

  assign {op_write_addr_o, op_write_low_o, op_write_high_o} =
      op_instruction_o.route.to == DestinationWeights ?
      {AddressBits'(result_row_q) << $clog2(
      2 * Units
  ), ExtentBits'(0), ExtentBits'(weight_bytes_q)} : {out_addr, out_low, out_high};

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_STREAM(operation_is_held, op_valid_o, op_ready_i,
      {op_instruction_o, op_read_addr_o, op_weight_row_o, op_parameter_o, op_write_addr_o})
`endif
endmodule
