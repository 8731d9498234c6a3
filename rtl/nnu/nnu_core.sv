// The NNU from job to held accumulators: sequencer, issue, weights and datapath.
// Each step, and the end of each job, goes to the drain the clock after its issue.
module nnu_core
  import dovela_pkg::*;
  import nnu_pkg::*;
#(
    parameter  int Units      = 4,
    parameter  int Lanes      = 4,
    parameter  int PortBytes  = 16,
    localparam int PcBits     = $clog2(ProgramDepth),
    localparam int ExtentBits = $clog2(8 * Units) + 1,
    localparam int SliceBits  = $clog2(2 * Units / Lanes)
) (
    input logic clk_i,
    input logic rst_ni,
    input logic job_valid_i,
    output logic job_ready_o,
    // The program's place comes with the handshake, and the whole job from the clock after.
    input logic [PcBits-1:0] job_start_i,
    input logic [PcBits-1:0] job_length_i,
    input nnu_job_t job_i,
    input logic weight_valid_i,
    output logic weight_ready_o,
    input logic [8*Units-1:0] weight_data_i,
    output logic read_valid_o,
    input logic read_ready_i,
    output logic [AddressBits-1:0] read_addr_o,
    input logic [8*PortBytes-1:0] read_data_i,
    output logic issue_valid_o,
    output issued_step_t issue_o,
    output logic [SliceBits-1:0] issue_last_slice_o,
    output logic [ExtentBits-1:0] issue_low_o,
    output logic [ExtentBits-1:0] issue_high_o,
    output wire [47:0] held_a_o[Units],
    output wire [31:0] held_b_o[Units],
    input logic program_write_i,
    input logic [InstructionBytes-1:0] program_write_bytes_i,
    input logic [PcBits-1:0] program_write_pc_i,
    input logic [8*InstructionBytes-1:0] program_write_data_i,
    input logic program_peek_i,
    input logic [PcBits-1:0] program_peek_pc_i,
    output logic [8*InstructionBytes-1:0] program_peek_data_o,
    input logic [2*Units-1:0] weights_write_i,
    input logic [6:0] weights_write_row_i,
    input logic [16*Units-1:0] weights_write_data_i,
    input logic weights_peek_i,
    input logic [6:0] weights_peek_row_i,
    output logic [16*Units-1:0] weights_peek_data_o
);
  localparam int RangeBits = $clog2(PortBytes) + 1;
  localparam int LaneBits = $clog2(Lanes);

  // What decides an operation's issue waits in registers. The rest is not needed until the clock
  // after, so it waits in a queue that the late issue signal does not reach.
  typedef struct packed {
    needs_t needs;
    logic [SliceBits-1:0] last_slice;
    logic [AddressBits-1:0] read_addr;
  } waiting_t;

  typedef struct packed {
    nnu_instruction_t instruction;
    logic wide, fresh, ends_job, drains, word_table;
    logic [15:0] pad;
    logic [AddressBits-1:0] write_addr;
    logic [RangeBits-1:0] read_low, read_high;
    logic [ExtentBits-1:0] write_low, write_high;
    logic [6:0] weight_row, entry;
    logic [SliceBits-1:0] last_slice;
  } operation_t;

  needs_t next_needs;
  waiting_t next_waiting, waiting;
  operation_t next, op;
  nnu_instruction_t fetched, instruction;
  logic next_valid, next_ready, op_valid, op_ready, steps;
  logic running, fetch_valid, fetch_ready, ends_point;
  logic unused_ready, unused_valid;
  logic [CountBits-1:0] passes;
  logic [7:1] valid;
  logic [SliceBits+LaneBits-1:0] last_beat;
  logic beat_valid1, beat_second1;
  logic [8*Units-1:0] beat1;
  logic [16*Units-1:0] weights4, ring4;

  nnu_fetch u_fetch (
      .clk_i,
      .rst_ni,
      .start_i       (job_valid_i && job_ready_o),
      .start_pc_i    (job_start_i),
      .start_length_i(job_length_i),
      .run_i         (running),
      .passes_i      (passes),
      .valid_o       (fetch_valid),
      .ready_i       (fetch_ready),
      .instruction_o (fetched),
      .ends_point_o  (ends_point),
      .write_i       (program_write_i),
      .write_bytes_i (program_write_bytes_i),
      .write_pc_i    (program_write_pc_i),
      .write_data_i  (program_write_data_i),
      .peek_i        (program_peek_i),
      .peek_pc_i     (program_peek_pc_i),
      .peek_data_o   (program_peek_data_o)
  );

  nnu_sequencer #(
      .Units    (Units),
      .Lanes    (Lanes),
      .PortBytes(PortBytes)
  ) u_sequencer (
      .clk_i,
      .rst_ni,
      .job_valid_i,
      .job_ready_o,
      .job_i,
      .fetch_run_o        (running),
      .fetch_passes_o     (passes),
      .fetch_valid_i      (fetch_valid),
      .fetch_ready_o      (fetch_ready),
      .fetch_instruction_i(fetched),
      .fetch_ends_point_i (ends_point),
      .op_valid_o         (next_valid),
      .op_ready_i         (next_ready),
      .op_instruction_o   (instruction),
      .op_wide_o          (next.wide),
      .op_pad_o           (next.pad),
      .op_fresh_o         (next.fresh),
      .op_waits_o         (next_needs.waits),
      .op_ends_job_o      (next.ends_job),
      .op_read_addr_o     (next_waiting.read_addr),
      .op_read_low_o      (next.read_low),
      .op_read_high_o     (next.read_high),
      .op_weight_row_o    (next.weight_row),
      .op_two_beats_o     (next_needs.two_beats),
      .op_parameter_o     (next.entry),
      .op_last_slice_o    (next.last_slice),
      .op_write_addr_o    (next.write_addr),
      .op_write_low_o     (next.write_low),
      .op_write_high_o    (next.write_high)
  );

  assign steps = instruction.route.to != DestinationNone;
  assign next.instruction = instruction;
  assign next.drains = steps || next.ends_job;
  assign next.word_table = next_needs.writes_temp &&
      instruction.route.finish == StepFinishWordTable;
  assign next_needs.loads = instruction.data >= DataSourceA;
  assign next_needs.streams = instruction.weight >= WeightSourceStream;
  assign next_needs.uses_weights = instruction.weight == WeightSourceMemory ||
      instruction.weight == WeightSourceCopy;
  assign next_needs.reads_temp = steps &&
      (instruction.route.from_temp || instruction.route.role != TempRoleNone);
  assign next_needs.drains = next.drains;
  assign next_needs.word_table = next.word_table;
  assign next_needs.writes_temp = instruction.route.to == DestinationTemp;
  assign next_needs.writes_weights = instruction.route.to == DestinationWeights;
  assign next_waiting.needs = next_needs;
  assign next_waiting.last_slice = next.last_slice;

  skid_buffer #(
      .Width($bits(waiting_t))
  ) u_needs (
      .clk_i,
      .rst_ni,
      .in_valid_i (next_valid),
      .in_ready_o (next_ready),
      .in_data_i  (next_waiting),
      .out_valid_o(op_valid),
      .out_ready_i(op_ready),
      .out_data_o (waiting)
  );

  // It holds the two operations of u_needs, and the one that has just issued.
  stream_fifo #(
      .Width($bits(operation_t)),
      .Depth(2)
  ) u_operations (
      .clk_i,
      .rst_ni,
      .in_valid_i (next_valid && next_ready),
      .in_ready_o (unused_ready),
      .in_data_i  (next),
      .out_valid_o(unused_valid),
      .out_ready_i(valid[1]),
      .out_data_o (op)
  );

  assign last_beat = waiting.needs.word_table ? {waiting.last_slice, {LaneBits{1'b1}}} :
      {LaneBits'(0), waiting.last_slice};
  assign read_addr_o = waiting.read_addr;
  assign issue_valid_o = valid[1] && op.drains;
  assign issue_o.step = op.instruction.step;
  assign issue_o.route = op.instruction.route;
  assign issue_o.wide = op.wide;
  assign issue_o.word_table = op.word_table;
  assign issue_o.ends_job = op.ends_job;
  assign issue_o.entry = op.entry;
  assign issue_o.addr = op.write_addr;
  assign issue_last_slice_o = op.last_slice;
  assign issue_low_o = op.write_low;
  assign issue_high_o = op.write_high;

  nnu_issue #(
      .Units   (Units),
      .BeatBits(SliceBits + LaneBits)
  ) u_issue (
      .clk_i,
      .rst_ni,
      .op_valid_i(op_valid),
      .op_ready_o(op_ready),
      .op_needs_i(waiting.needs),
      .op_last_beat_i(last_beat),
      .read_valid_o,
      .read_ready_i,
      .weight_valid_i,
      .weight_ready_o,
      .weight_data_i,
      .valid_o(valid),
      .beat_valid1_o(beat_valid1),
      .beat_second1_o(beat_second1),
      .beat1_o(beat1)
  );

  nnu_weights #(
      .Units(Units)
  ) u_weights (
      .clk_i,
      .valid_i       (valid[3:2]),
      .source1_i     (op.instruction.weight),
      .row1_i        (op.weight_row),
      .beat_valid1_i (beat_valid1),
      .beat_second1_i(beat_second1),
      .beat1_i       (beat1),
      .from_data1_i  (op.instruction.weight_from_data),
      .data3_i       (ring4),
      .weights4_o    (weights4),
      .write_i       (weights_write_i),
      .write_row_i   (weights_write_row_i),
      .write_data_i  (weights_write_data_i),
      .peek_i        (weights_peek_i),
      .peek_row_i    (weights_peek_row_i),
      .peek_data_o   (weights_peek_data_o)
  );

  nnu_datapath #(
      .Units    (Units),
      .Lanes    (Lanes),
      .PortBytes(PortBytes)
  ) u_datapath (
      .clk_i,
      .valid_i       (valid),
      .instruction1_i(op.instruction),
      .wide1_i       (op.wide),
      .fresh1_i      (op.fresh),
      .pad1_i        (op.pad),
      .low1_i        (op.read_low),
      .high1_i       (op.read_high),
      .data2_i       (read_data_i),
      .weights4_i    (weights4),
      .ring4_o       (ring4),
      .held_a_o,
      .held_b_o
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_ASSERT(operation_queue_has_room, next_valid && next_ready, u_operations.in_ready_o)
  `DOVELA_ASSERT(an_issued_operation_is_queued, valid[1], u_operations.out_valid_o)
  `DOVELA_ASSERT(the_weight_memory_has_one_user, weights_write_i != '0 || weights_peek_i,
      !(valid[2] && (u_weights.source2_q == WeightSourceMemory || u_weights.copy)))
  `DOVELA_ASSERT(a_peek_meets_no_write, weights_peek_i, weights_write_i == '0)
`endif
endmodule
