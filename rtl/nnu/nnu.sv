// The narrow/wide neural network unit, with the activation unit that it shares with the array.
//
// Its data memory is a row_buffer outside. A done pulse comes the clock after the last write of
// a job, or of the sums marked last. Sums are written 11 clocks after their handshake, and wait
// only while the NNU drains. What the load port writes can be used two clocks later.
// The host's window may be used only while no job, sums or load from the chip is under way.
// A job from the port replaces the one that the host wrote.
module nnu
  import dovela_pkg::*;
  import nnu_pkg::*;
#(
    parameter  int Units     = 4,
    parameter  int Lanes     = 4,
    localparam int PortBytes = Units > 2 * Lanes ? 2 * Units : 4 * Lanes,
    localparam int RangeBits = $clog2(PortBytes) + 1
) (
    input logic clk_i,
    input logic rst_ni,
    input logic job_valid_i,
    output logic job_ready_o,
    input nnu_job_t job_i,
    output logic job_done_o,
    input logic weight_valid_i,
    output logic weight_ready_o,
    input logic [8*Units-1:0] weight_data_i,
    input logic sums_valid_i,
    output logic sums_ready_o,
    input logic [40*Lanes-1:0] sums_data_i,
    input activation_step_t sums_step_i,
    input logic [6:0] sums_parameter_i,
    input logic [AddressBits-1:0] sums_addr_i,
    input logic [$clog2(Lanes):0] sums_count_i,
    input logic sums_last_i,
    output logic sums_done_o,
    input logic load_valid_i,
    input load_target_e load_target_i,
    input logic [LoadIndexBits-1:0] load_index_i,
    input logic [8*Lanes-1:0] load_data_i,
    output logic read_valid_o,
    input logic read_ready_i,
    output logic [AddressBits-1:0] read_addr_o,
    input logic [8*PortBytes-1:0] read_data_i,
    output logic write_valid_o,
    output logic [AddressBits-1:0] write_addr_o,
    output logic [8*PortBytes-1:0] write_data_o,
    output logic [RangeBits-1:0] write_low_o,
    output logic [RangeBits-1:0] write_high_o,
    input logic host_valid_i,
    output logic host_ready_o,
    input logic host_write_i,
    // The host's accesses are aligned words.
    // verilator lint_off UNUSEDSIGNAL
    input logic [19:0] host_addr_i,
    // verilator lint_on UNUSEDSIGNAL
    input logic [31:0] host_wdata_i,
    input logic [3:0] host_strobe_i,
    output logic [31:0] host_rdata_o
);
  localparam int RowBytes = 2 * Units;
  localparam int ByteBits = $clog2(RowBytes);
  localparam int LaneBits = $clog2(Lanes);
  localparam int SliceBits = ByteBits - LaneBits;
  localparam int ExtentBits = ByteBits + 3;
  localparam int BeatBits = LaneBits + 3;
  localparam int PcBits = $clog2(ProgramDepth);
  localparam int WordBits = $clog2(InstructionBytes);

  nnu_job_t job;
  logic
      host_job_valid,
      host_running,
      host_byte_program,
      host_byte_weights,
      host_byte_data,
      host_byte_job;
  logic host_reads_program, host_reads_weights, host_reads_data;
  logic [18:0] host_addr;
  logic [7:0] host_byte;
  logic [8*InstructionBytes-1:0] program_word;
  logic [8*RowBytes-1:0] weight_row;

  issued_step_t issue;
  activation_step_t beat_step;
  step_route_t beat_route;
  logic issue_valid, core_reads;
  logic beat_valid, beat_ends_job, beat_ends_sums, result_valid, ends_job, ends_sums, done_q;
  logic [SliceBits-1:0] issue_last_slice, beat_slice;
  logic [LaneBits-1:0] beat_lane;
  logic [6:0] beat_parameter;
  logic [AddressBits-1:0] core_addr, beat_addr, result_addr;
  logic [ExtentBits-1:0] issue_low, issue_high;
  logic [BeatBits-1:0] beat_low, beat_high, result_low, result_high;
  logic to_data, to_weights;
  logic [32*Lanes-1:0] result;
  wire [47:0] held_a[Units];
  wire [31:0] held_b[Units];
  wire [47:0] beat_source[Lanes];

  // Only the chip bench looks at whose result is being written.
  // verilator lint_off UNUSEDSIGNAL
  logic write_is_sums;
  // verilator lint_on UNUSEDSIGNAL

  // The host's bytes share the write ports with results and loads.
  logic program_write_q, program_whole_q;
  logic [WordBits+PcBits-1:0] program_addr_q;
  logic [InstructionBytes-1:0] program_bytes;
  logic [8*Lanes-1:0] program_beat_q;
  logic weights_write_q;
  logic [6:0] weights_row_q;
  logic [ByteBits-1:0] weights_first_q;
  logic [ByteBits:0] weights_stop_q;
  logic [RowBytes-1:0] weights_bytes;
  logic [8*RowBytes-1:0] weights_data_q;

  assign program_bytes =
      InstructionBytes'({{Lanes - 1{program_whole_q}}, 1'b1}) << program_addr_q[WordBits-1:0];
  assign weights_bytes = !weights_write_q ? '0 :
      ({RowBytes{1'b1}} << weights_first_q) & ~({RowBytes{1'b1}} << weights_stop_q);

  assign read_valid_o = core_reads || host_reads_data;
  assign read_addr_o = host_reads_data ? AddressBits'(host_addr) : core_addr;
  assign write_valid_o = host_byte_data || (result_valid && to_data);
  assign write_addr_o = host_byte_data ? AddressBits'(host_addr) : result_addr;
  assign write_data_o = (8 * PortBytes)'({
    result[32*Lanes-1:8], host_byte_data ? host_byte : result[7:0]
  });
  assign write_low_o = host_byte_data ? '0 : RangeBits'(result_low);
  assign write_high_o = host_byte_data ? RangeBits'(1) : RangeBits'(result_high);
  assign job_done_o = done_q && !host_running;

  always_ff @(posedge clk_i) begin
    program_write_q <= rst_ni &&
        (host_byte_program || (load_valid_i && load_target_i == LoadTargetProgram));
    if (load_valid_i) begin
      program_addr_q  <= (WordBits + PcBits)'({load_index_i, LaneBits'(0)});
      program_whole_q <= 1'b1;
      program_beat_q  <= load_data_i;
    end else if (host_byte_program) begin
      program_addr_q  <= host_addr[WordBits+PcBits-1:0];
      program_whole_q <= 1'b0;
      program_beat_q  <= {Lanes{host_byte}};
    end
    weights_write_q <= host_byte_weights || (result_valid && to_weights);
    if (host_byte_weights) begin
      {weights_row_q, weights_first_q} <= host_addr[ByteBits+6:0];
      weights_stop_q <= (ByteBits + 1)'(host_addr[ByteBits-1:0]) + 1'b1;
      weights_data_q <= {RowBytes{host_byte}};
    end else if (result_valid && to_weights) begin
      {weights_row_q, weights_first_q} <= result_addr[ByteBits+6:0];
      weights_stop_q <= (ByteBits + 1)'(result_addr[ByteBits-1:0]) + (ByteBits + 1)'(result_high);
      weights_data_q <= (8 * RowBytes)'({PortBytes / (4 * Lanes) {result}});
    end
    {done_q, sums_done_o} <= (rst_ni && result_valid) ? {ends_job, ends_sums} : '0;
  end

  nnu_host_window #(
      .Units(Units)
  ) u_host_window (
      .clk_i,
      .rst_ni,
      .host_valid_i,
      .host_ready_o,
      .host_write_i,
      .host_addr_i      (host_addr_i[19:2]),
      .host_wdata_i,
      .host_strobe_i,
      .host_rdata_o,
      .addr_o           (host_addr),
      .byte_o           (host_byte),
      .write_program_o  (host_byte_program),
      .write_weights_o  (host_byte_weights),
      .write_data_o     (host_byte_data),
      .write_job_o      (host_byte_job),
      .read_program_o   (host_reads_program),
      .read_weights_o   (host_reads_weights),
      .read_data_o      (host_reads_data),
      .read_data_ready_i(read_ready_i),
      .program_i        (program_word),
      .weights_i        (weight_row),
      .data_i           (read_data_i[31:0]),
      .job_i            (job),
      .job_valid_o      (host_job_valid),
      .job_ready_i      (job_ready_o),
      .job_done_i       (done_q),
      .running_o        (host_running)
  );

  nnu_job_register u_job (
      .clk_i,
      .rst_ni,
      .load_i (job_valid_i && job_ready_o),
      .job_i,
      .write_i(host_byte_job),
      .addr_i (host_addr[6:0]),
      .byte_i (host_byte),
      .job_o  (job)
  );

  nnu_core #(
      .Units    (Units),
      .Lanes    (Lanes),
      .PortBytes(PortBytes)
  ) u_core (
      .clk_i,
      .rst_ni,
      .job_valid_i(job_valid_i || host_job_valid),
      .job_ready_o,
      .job_start_i(host_job_valid ? job.start : job_i.start),
      .job_length_i(PcBits'(host_job_valid ? job.length : job_i.length)),
      .job_i(job),
      .weight_valid_i,
      .weight_ready_o,
      .weight_data_i,
      .read_valid_o(core_reads),
      .read_ready_i,
      .read_addr_o(core_addr),
      .read_data_i,
      .issue_valid_o(issue_valid),
      .issue_o(issue),
      .issue_last_slice_o(issue_last_slice),
      .issue_low_o(issue_low),
      .issue_high_o(issue_high),
      .held_a_o(held_a),
      .held_b_o(held_b),
      .program_write_i(program_write_q),
      .program_write_bytes_i(program_bytes),
      .program_write_pc_i(program_addr_q[WordBits+:PcBits]),
      .program_write_data_i({InstructionBytes / Lanes{program_beat_q}}),
      .program_peek_i(host_reads_program),
      .program_peek_pc_i(host_addr[WordBits+:PcBits]),
      .program_peek_data_o(program_word),
      .weights_write_i(weights_bytes),
      .weights_write_row_i(weights_row_q),
      .weights_write_data_i(weights_data_q),
      .weights_peek_i(host_reads_weights),
      .weights_peek_row_i(host_addr[ByteBits+:7]),
      .weights_peek_data_o(weight_row)
  );

  nnu_drain #(
      .Units(Units),
      .Lanes(Lanes)
  ) u_drain (
      .clk_i,
      .rst_ni,
      .issue_valid_i     (issue_valid),
      .issue_i           (issue),
      .issue_last_slice_i(issue_last_slice),
      .issue_low_i       (issue_low),
      .issue_high_i      (issue_high),
      .held_a_i          (held_a),
      .held_b_i          (held_b),
      .sums_valid_i,
      .sums_ready_o,
      .sums_data_i,
      .sums_step_i,
      .sums_parameter_i,
      .sums_addr_i,
      .sums_count_i,
      .sums_last_i,
      .beat_valid_o      (beat_valid),
      .beat_source_o     (beat_source),
      .beat_step_o       (beat_step),
      .beat_route_o      (beat_route),
      .beat_parameter_o  (beat_parameter),
      .beat_slice_o      (beat_slice),
      .beat_lane_o       (beat_lane),
      .beat_addr_o       (beat_addr),
      .beat_low_o        (beat_low),
      .beat_high_o       (beat_high),
      .beat_ends_job_o   (beat_ends_job),
      .beat_ends_sums_o  (beat_ends_sums)
  );

  activation_unit #(
      .Lanes  (Lanes),
      .Slices (RowBytes / Lanes),
      .TagBits(5 + AddressBits + 2 * BeatBits)
  ) u_activation_unit (
      .clk_i,
      .rst_ni,
      .valid_i(beat_valid),
      .source_i(beat_source),
      .step_i(beat_step),
      .route_i(beat_route),
      .parameter_i(beat_parameter),
      .slice_i(beat_slice),
      .lane_i(beat_lane),
      .tag_i({
        sums_ready_o,
        beat_route.to == dovela_pkg::DestinationData,
        beat_route.to == dovela_pkg::DestinationWeights,
        beat_ends_job,
        beat_ends_sums,
        beat_addr,
        beat_low,
        beat_high
      }),
      .valid_o(result_valid),
      .data_o(result),
      .tag_o({
        write_is_sums,
        to_data,
        to_weights,
        ends_job,
        ends_sums,
        result_addr,
        result_low,
        result_high
      }),
      .load_valid_i,
      .load_target_i,
      .load_index_i,
      .load_data_i
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_REQUIRE(lanes_are_from_4_to_32, Lanes >= 4 && Lanes <= InstructionBytes)
  `DOVELA_REQUIRE(units_are_a_power_of_two_from_lanes_to_512,
      $countones(Units) == 1 && Units >= Lanes && Units <= 512)
  `DOVELA_STREAM(job_is_held, job_valid_i, job_ready_o, job_i)
  `DOVELA_STREAM(sums_are_held, sums_valid_i, sums_ready_o,
      {sums_data_i, sums_step_i, sums_parameter_i, sums_addr_i, sums_count_i, sums_last_i})
  `DOVELA_STREAM(read_is_held, read_valid_o, read_ready_i, read_addr_o)
  `DOVELA_ASSERT(the_host_has_the_nnu_to_itself, host_valid_i || host_job_valid,
      !job_valid_i && !sums_valid_i && !load_valid_i)
  `DOVELA_ASSERT(the_host_meets_no_result, host_byte_data || host_byte_weights, !result_valid)
`endif
endmodule
