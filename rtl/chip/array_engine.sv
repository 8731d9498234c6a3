// Runs array jobs: windows from the row buffer and tile rows in, labelled sums out to the
// activation unit. The next job feeds the array while this one's sums still drain.
module array_engine
  import dovela_pkg::*;
  import chip_pkg::*;
#(
    parameter int Size = 16
) (
    input  logic                                 clk_i,
    input  logic                                 rst_ni,
    // Keeps sums back, which frees the row buffer's write port.
    input  logic                                 hold_i,
    input  logic                                 job_valid_i,
    output logic                                 job_ready_o,
    input  array_job_t                           job_i,
    input  logic                                 weight_valid_i,
    output logic                                 weight_ready_o,
    input  logic             [       9*Size-1:0] weight_data_i,
    input  logic                                 weight_last_i,
    output logic                                 read_valid_o,
    input  logic                                 read_ready_i,
    output logic             [  AddressBits-1:0] read_addr_o,
    input  logic             [      16*Size-1:0] read_data_i,
    output logic                                 sums_valid_o,
    input  logic                                 sums_ready_i,
    output logic             [      40*Size-1:0] sums_data_o,
    output activation_step_t                     sums_step_o,
    output logic             [ParameterBits-1:0] sums_parameter_o,
    output logic             [  AddressBits-1:0] sums_addr_o,
    output logic             [   $clog2(Size):0] sums_count_o,
    output logic                                 sums_last_o,
    output logic                                 feeding_o,
    output logic                                 busy_o,
    output logic                                 wait_weights_o,
    output logic                                 wait_output_o
);
  feeder_job_t feeder_job, feeder_job_q;
  drain_job_t next_drain_job, drain_job;
  logic [9*Size-1:0] value_data;
  vector_flags_t value_flags;
  logic feeder_valid_q, feeder_ready, drain_room, drain_valid, drain_ready;
  logic value_valid, value_ready, tile_due, sum_valid, label_valid;

  assign job_ready_o = !feeder_valid_q && drain_room;
  assign sums_valid_o = sum_valid && label_valid;
  assign feeding_o = feeder_valid_q || value_valid;
  assign busy_o = value_valid && value_ready;
  assign wait_weights_o = value_valid && tile_due;
  assign wait_output_o = value_valid && !value_ready && !tile_due;

  assign feeder_job.source = job_i.source;
  assign feeder_job.points = job_i.points;
  assign feeder_job.taps = job_i.taps;
  assign feeder_job.tiles = job_i.tiles;
  assign feeder_job.last_rows = job_i.last_rows;
  assign feeder_job.wide = job_i.wide;
  assign feeder_job.is_unsigned = job_i.is_unsigned;
  assign feeder_job.zero_point = job_i.zero_point;

  assign next_drain_job.out = job_i.out;
  assign next_drain_job.points = job_i.points;
  assign next_drain_job.last_cols = job_i.last_cols;
  assign next_drain_job.parameter_base = job_i.parameter_base;
  assign next_drain_job.step = job_i.step;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) feeder_valid_q <= 1'b0;
    else feeder_valid_q <= feeder_valid_q ? !feeder_ready : (job_valid_i && drain_room);
    if (job_valid_i && job_ready_o) feeder_job_q <= feeder_job;
  end

  skid_buffer #(
      .Width($bits(drain_job_t))
  ) u_drain_jobs (
      .clk_i,
      .rst_ni,
      .in_valid_i (job_valid_i && !feeder_valid_q),
      .in_ready_o (drain_room),
      .in_data_i  (next_drain_job),
      .out_valid_o(drain_valid),
      .out_ready_i(drain_ready),
      .out_data_o (drain_job)
  );

  array_feeder #(
      .Rows(Size)
  ) u_feeder (
      .clk_i,
      .rst_ni,
      .job_valid_i  (feeder_valid_q),
      .job_ready_o  (feeder_ready),
      .job_i        (feeder_job_q),
      .read_valid_o,
      .read_ready_i,
      .read_addr_o,
      .read_data_i,
      .value_valid_o(value_valid),
      .value_ready_i(value_ready),
      .value_data_o (value_data),
      .value_flags_o(value_flags)
  );

  matrix_unit #(
      .Rows    (Size),
      .Cols    (Size),
      .AccDepth(ChipAccumulatorDepth),
      .OutDepth(ChipAccumulatorDepth)
  ) u_matrix (
      .clk_i,
      .rst_ni,
      .weight_valid_i,
      .weight_ready_o,
      .weight_data_i,
      .weight_last_i,
      .value_valid_i  (value_valid),
      .value_ready_o  (value_ready),
      .value_data_i   (value_data),
      .value_switch_i (value_flags.switches),
      .value_restart_i(value_flags.restart),
      .value_first_i  (value_flags.first),
      .value_last_i   (value_flags.last),
      .value_high_i   (value_flags.high),
      .sum_valid_o    (sum_valid),
      .sum_ready_i    (sums_ready_i && label_valid),
      .sum_data_o     (sums_data_o),
      .tile_due_o     (tile_due)
  );

  array_drain #(
      .Cols(Size)
  ) u_drain (
      .clk_i,
      .rst_ni,
      .hold_i,
      .job_valid_i      (drain_valid),
      .job_ready_o      (drain_ready),
      .job_i            (drain_job),
      .label_valid_o    (label_valid),
      .label_ready_i    (sums_ready_i && sum_valid),
      .label_step_o     (sums_step_o),
      .label_parameter_o(sums_parameter_o),
      .label_addr_o     (sums_addr_o),
      .label_count_o    (sums_count_o),
      .label_last_o     (sums_last_o)
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_ASSERT(a_vector_goes_or_waits_for_one_cause, value_valid,
      `DOVELA_ONE_HOT({busy_o, wait_weights_o, wait_output_o}))
`endif
endmodule
