// Says, for each vector of sums that an array job will give, how it is rescaled and where it goes.
// One a clock, except during hold_i. The job is held at the input until its last one is on offer.
module array_drain
  import dovela_pkg::*;
  import chip_pkg::*;
#(
    parameter int Cols = 16
) (
    input  logic                                 clk_i,
    input  logic                                 rst_ni,
    input  logic                                 hold_i,
    input  logic                                 job_valid_i,
    output logic                                 job_ready_o,
    input  drain_job_t                           job_i,
    output logic                                 label_valid_o,
    input  logic                                 label_ready_i,
    output activation_step_t                     label_step_o,
    output logic             [ParameterBits-1:0] label_parameter_o,
    output logic             [  AddressBits-1:0] label_addr_o,
    output logic             [   $clog2(Cols):0] label_count_o,
    output logic                                 label_last_o
);
  localparam int RangeBits = $clog2(Cols) + 3;

  logic [2:0] last, advance, unused_first;
  logic [RangeBits-1:0] high, unused_low;
  logic [ParameterBits-1:0] parameter_q;
  logic busy_q, step, ends;

  assign step = busy_q && !hold_i && (!label_valid_o || label_ready_i);
  assign ends = step && last == '1;
  assign label_count_o = ($clog2(Cols) + 1)'(high >> label_step_o.size);

  loop_nest #(
      .Levels(3),
      .Width (CountBits)
  ) u_loops (
      .clk_i,
      .start_i  (!busy_q),
      .step_i   (step),
      .count_i  ({job_i.points.chunks, job_i.points.rows, job_i.points.columns}),
      .first_o  (unused_first),
      .last_o   (last),
      .advance_o(advance)
  );

  window_walker #(
      .Levels   (3),
      .RowLevels(3'b010),
      .ColLevels(3'b101),
      .Bytes    (4 * Cols)
  ) u_walker (
      .clk_i,
      .start_i     (!busy_q),
      .step_i      (step),
      .advance_i   (advance),
      .window_i    (job_i.out),
      .row_stride_i(job_i.out.y_stride),
      .col_stride_i({job_i.out.c_stride, job_i.out.x_stride}),
      .limit_i     ((last[2] ? RangeBits'(job_i.last_cols) : RangeBits'(Cols)) << job_i.step.size),
      .addr_o      (label_addr_o),
      .low_o       (unused_low),
      .high_o      (high)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {busy_q, job_ready_o, label_valid_o} <= '0;
    end else begin
      busy_q <= job_valid_i && !ends && !job_ready_o;
      job_ready_o <= ends;
      label_valid_o <= step || (label_valid_o && !label_ready_i);
    end
    if (!busy_q) begin
      parameter_q <= job_i.parameter_base;
    end else if (step) begin
      if (advance[2]) parameter_q <= parameter_q + 1'b1;
      label_parameter_o <= parameter_q;
      label_step_o <= job_i.step;
      label_last_o <= last == '1;
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_STREAM(job_is_held, job_valid_i, job_ready_o, job_i)
  `DOVELA_STREAM(label_is_held, label_valid_o, label_ready_i,
      {label_step_o, label_parameter_o, label_addr_o, label_count_o, label_last_o})
  `DOVELA_NEXT(hold_keeps_labels_back, hold_i && (!label_valid_o || label_ready_i), !label_valid_o)
`endif
endmodule
