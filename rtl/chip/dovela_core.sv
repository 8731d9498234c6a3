// The chip below its registers: a command processor, five queues, and the engines behind them,
// which meet in the row buffer. Outside a run all but the NNU is held in reset, so each run starts
// clean however the last one ended. The NNU serves the host's window while busy_o is low, and
// abort_i then stops the host's job.
module dovela_core
  import dovela_pkg::*;
  import chip_pkg::*;
#(
    localparam int BeatBits = 8 * ChipBeatBytes
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic                 scan_mode_i,
    input  logic                 start_i,
    input  logic                 abort_i,
    // Held during a run.
    input  grant_t               grant_i,
    output logic                 busy_o,
    output logic                 finish_o,
    output status_e              status_o,
    output events_t              events_o,
    input  logic                 host_valid_i,
    output logic                 host_ready_o,
    input  logic                 host_write_i,
    input  logic          [19:0] host_addr_i,
    input  logic          [31:0] host_wdata_i,
    input  logic          [ 3:0] host_strobe_i,
    output logic          [31:0] host_rdata_o,
    output axi_request_t         axi_o,
    input  axi_response_t        axi_i
);
  localparam int Size = ChipArraySize;
  localparam int PortBits = 8 * ChipPortBytes;
  localparam int RangeBits = $clog2(ChipPortBytes) + 1;
  // Queues, of which the first three are also the engines that are counted.
  localparam int Array = 0, Nnu = 1, Dma = 2, ArrayWeights = 3, NnuWeights = 4;
  localparam logic [5*32-1:0] BodyWidths = {
    32'(BlockBits), 32'(ArrayWeightsBits), 32'(DmaJobBits), 32'(NnuJobBits), 32'(ArrayJobBits)
  };
  localparam int BodyBits = NnuJobBits;
  localparam logic [SpanBits-BeatCountBits-1:0] NoPlace = '0;

  logic run, engines_rst_n, nnu_rst_n;
  logic bus_idle, ended, bad_command, wrong_hardware, outside, bus_error;
  logic [2:0] corrupt, done;
  stop_t stop;
  logic [3*WaitBits-1:0] finished;

  logic [4:0] queue_valid, queue_ready, body_valid, body_ready;
  // verilator lint_off UNUSEDSIGNAL
  logic [4:0] waiting;
  wire [BodyBits-1:0] body[5];
  wire [PortBits-1:0] read_data[3];
  // verilator lint_on UNUSEDSIGNAL
  array_weights_t array_weights;

  // The block memory's readers: the program, the DMA engine, the array's weights, the NNU's.
  logic [3:0] span_valid, span_ready, beat_valid, beat_ready, beat_last;
  logic [BeatCountBits-1:0] program_beats;
  span_t dma_span, array_span, nnu_span;
  wire [BeatBits-1:0] beat_data[4];
  logic unified_valid, external_valid, external_ready, external_idle;
  beat_write_t write;

  // The row buffer's readers, in order of priority: the DMA engine, the NNU, the array.
  logic [2:0] read_valid, read_ready;
  logic [3*AddressBits-1:0] read_addr;
  logic result_valid, rows_valid, rows_starved_q, constants_valid;
  logic [AddressBits-1:0] result_addr, group_addr;
  logic [PortBits-1:0] result_data;
  logic [RangeBits-1:0] result_low, result_high;
  logic [BeatBits-1:0] group_data;
  logic [$clog2(ChipBeatBytes)-1:0] group_low;
  logic [$clog2(ChipBeatBytes):0] group_high;
  load_target_e constants_target;

  logic weight_valid, weight_ready, weight_last, stream_valid, stream_ready;
  logic [9*Size-1:0] weight_data;
  logic [8*ChipNnuUnits-1:0] stream_data;
  logic shape_valid, shape_ready, raw_valid, raw_ready;
  tile_shape_t shape;
  logic [BeatBits-1:0] raw_data;
  logic unused_raw_last, unused_stream_last, unused_read_ready;

  logic sums_valid, sums_ready, sums_last;
  logic [40*Size-1:0] sums_data;
  activation_step_t sums_step;
  logic [ParameterBits-1:0] sums_parameter;
  logic [AddressBits-1:0] sums_addr;
  logic [$clog2(Size):0] sums_count;

  logic feeding, array_busy, wait_weights, wait_output;
  logic [3:0] nnu_jobs_q;

  assign array_weights = body[ArrayWeights][ArrayWeightsBits-1:0];
  assign unused_read_ready = read_ready[0];

  assign stop.ended = ended;
  assign stop.bad_command = bad_command;
  assign stop.wrong_hardware = wrong_hardware;
  assign stop.outside_window = outside;
  assign stop.bus_error = bus_error;
  assign stop.corrupt_stream = corrupt != '0;
  assign stop.aborted = abort_i;

  always_ff @(posedge clk_i) begin
    rows_starved_q <= rows_valid && result_valid;
    if (!rst_ni || !run) begin
      nnu_jobs_q <= '0;
      events_o   <= '0;
    end else begin
      nnu_jobs_q <= nnu_jobs_q + 4'(body_valid[Nnu] && body_ready[Nnu]) - 4'(done[Nnu]);
      events_o.array_busy <= array_busy;
      events_o.array_wait_sync <= !feeding && waiting[Array];
      events_o.array_wait_weights <= wait_weights;
      events_o.array_wait_output <= wait_output;
      events_o.array_wait_buffer <= read_valid[2] && !read_ready[2];
      events_o.nnu_busy <= nnu_jobs_q != '0;
      events_o.nnu_wait_sync <= nnu_jobs_q == '0 && waiting[Nnu];
      events_o.dma_busy <= !body_ready[Dma];
      events_o.dma_wait_sync <= body_ready[Dma] && waiting[Dma];
      events_o.beat_read <= axi_i.rvalid && axi_o.rready;
      events_o.beat_written <= axi_o.wvalid && axi_i.wready;
    end
  end

  run_control u_control (
      .stop_i        (stop),
      .bus_idle_i    (bus_idle),
      .run_o         (run),
      .engines_rst_no(engines_rst_n),
      .nnu_rst_no    (nnu_rst_n),
      .*
  );

  block_memory #(
      .UnifiedBytes(ChipUnifiedBufferBytes)
  ) u_memory (
      .run_i           (engines_rst_n),
      .outside_o       (outside),
      .bus_error_o     (bus_error),
      .idle_o          (bus_idle),
      .span_valid_i    (span_valid),
      .span_ready_o    (span_ready),
      .span_i          ({nnu_span, array_span, dma_span, program_beats, NoPlace}),
      .beat_valid_o    (beat_valid),
      .beat_ready_i    (beat_ready),
      .beat_data_o     (beat_data),
      .beat_last_o     (beat_last),
      .unified_valid_i (unified_valid),
      .external_valid_i(external_valid),
      .external_ready_o(external_ready),
      .external_idle_o (external_idle),
      .write_i         (write),
      .*
  );

  command_processor #(
      .BeatBytes(ChipBeatBytes),
      .Signature(ChipSignature)
  ) u_processor (
      .clk_i,
      .rst_ni          (engines_rst_n),
      .span_valid_o    (span_valid[0]),
      .span_ready_i    (span_ready[0]),
      .span_beats_o    (program_beats),
      .beat_valid_i    (beat_valid[0]),
      .beat_ready_o    (beat_ready[0]),
      .beat_head_i     (beat_data[0][BeginBits-1:0]),
      .beat_last_i     (beat_last[0]),
      .queue_valid_o   (queue_valid),
      .queue_ready_i   (queue_ready),
      .done_i          (done),
      .finished_o      (finished),
      .end_o           (ended),
      .bad_command_o   (bad_command),
      .wrong_hardware_o(wrong_hardware)
  );

  for (genvar q = 0; q < 5; q++) begin : g_queue
    localparam int Width = BodyWidths[32*q+:32];
    logic [Width-1:0] own_body;

    assign body[q] = BodyBits'(own_body);

    command_queue #(
        .BeatBytes(ChipBeatBytes),
        .BodyBits (Width)
    ) u_queue (
        .clk_i,
        .rst_ni      (engines_rst_n),
        .beat_valid_i(queue_valid[q]),
        .beat_ready_o(queue_ready[q]),
        .beat_data_i (beat_data[0]),
        .finished_i  (finished),
        .body_valid_o(body_valid[q]),
        .body_ready_i(body_ready[q]),
        .body_o      (own_body),
        .waiting_o   (waiting[q])
    );
  end

  dma_engine #(
      .BeatBytes(ChipBeatBytes)
  ) u_dma (
      .clk_i,
      .rst_ni            (engines_rst_n),
      .transfer_valid_i  (body_valid[Dma]),
      .transfer_ready_o  (body_ready[Dma]),
      .job_i             (body[Dma][DmaJobBits-1:0]),
      .done_o            (done[Dma]),
      .corrupt_o         (corrupt[0]),
      .span_valid_o      (span_valid[1]),
      .span_ready_i      (span_ready[1]),
      .span_o            (dma_span),
      .beat_valid_i      (beat_valid[1]),
      .beat_ready_o      (beat_ready[1]),
      .beat_data_i       (beat_data[1]),
      .beat_last_i       (beat_last[1]),
      .rows_valid_o      (rows_valid),
      .rows_ready_i      (!result_valid),
      .constants_valid_o (constants_valid),
      .constants_target_o(constants_target),
      .group_data_o      (group_data),
      .group_addr_o      (group_addr),
      .group_low_o       (group_low),
      .group_high_o      (group_high),
      .read_valid_o      (read_valid[0]),
      .read_addr_o       (read_addr[0+:AddressBits]),
      .read_data_i       (read_data[0][BeatBits-1:0]),
      .unified_valid_o   (unified_valid),
      .external_valid_o  (external_valid),
      .external_ready_i  (external_ready),
      .external_idle_i   (external_idle),
      .write_address_o   (write.address),
      .write_data_o      (write.data),
      .write_strobe_o    (write.strobe),
      .write_last_o      (write.last)
  );

  block_fetcher #(
      .BeatBytes(ChipBeatBytes),
      .Lanes    (Size),
      .ExtraBits(TileShapeBits)
  ) u_array_weights (
      .clk_i,
      .rst_ni       (engines_rst_n),
      .block_valid_i(body_valid[ArrayWeights]),
      .block_ready_o(body_ready[ArrayWeights]),
      .block_i      (array_weights.block),
      .block_extra_i(array_weights.shape),
      .span_valid_o (span_valid[2]),
      .span_ready_i (span_ready[2]),
      .span_o       (array_span),
      .beat_valid_i (beat_valid[2]),
      .beat_ready_o (beat_ready[2]),
      .beat_data_i  (beat_data[2]),
      .beat_last_i  (beat_last[2]),
      .extra_valid_o(shape_valid),
      .extra_ready_i(shape_ready),
      .extra_o      (shape),
      .raw_valid_o  (raw_valid),
      .raw_ready_i  (raw_ready),
      .raw_data_o   (raw_data),
      .raw_last_o   (unused_raw_last),
      .corrupt_o    (corrupt[1])
  );

  tile_former #(
      .Cols(Size)
  ) u_tiles (
      .clk_i,
      .rst_ni       (engines_rst_n),
      .shape_valid_i(shape_valid),
      .shape_ready_o(shape_ready),
      .shape_i      (shape),
      .raw_valid_i  (raw_valid),
      .raw_ready_o  (raw_ready),
      .raw_data_i   (raw_data),
      .row_valid_o  (weight_valid),
      .row_ready_i  (weight_ready),
      .row_data_o   (weight_data),
      .row_last_o   (weight_last)
  );

  array_engine #(
      .Size(Size)
  ) u_array (
      .clk_i,
      .rst_ni          (engines_rst_n),
      .hold_i          (rows_starved_q),
      .job_valid_i     (body_valid[Array]),
      .job_ready_o     (body_ready[Array]),
      .job_i           (body[Array][ArrayJobBits-1:0]),
      .weight_valid_i  (weight_valid),
      .weight_ready_o  (weight_ready),
      .weight_data_i   (weight_data),
      .weight_last_i   (weight_last),
      .read_valid_o    (read_valid[2]),
      .read_ready_i    (read_ready[2]),
      .read_addr_o     (read_addr[2*AddressBits+:AddressBits]),
      .read_data_i     (read_data[2][16*Size-1:0]),
      .sums_valid_o    (sums_valid),
      .sums_ready_i    (sums_ready),
      .sums_data_o     (sums_data),
      .sums_step_o     (sums_step),
      .sums_parameter_o(sums_parameter),
      .sums_addr_o     (sums_addr),
      .sums_count_o    (sums_count),
      .sums_last_o     (sums_last),
      .feeding_o       (feeding),
      .busy_o          (array_busy),
      .wait_weights_o  (wait_weights),
      .wait_output_o   (wait_output)
  );

  logic unused_extra_valid, unused_extra;

  block_fetcher #(
      .BeatBytes(ChipBeatBytes),
      .Lanes    (ChipNnuUnits)
  ) u_nnu_weights (
      .clk_i,
      .rst_ni       (engines_rst_n),
      .block_valid_i(body_valid[NnuWeights]),
      .block_ready_o(body_ready[NnuWeights]),
      .block_i      (body[NnuWeights][BlockBits-1:0]),
      .block_extra_i(1'b0),
      .span_valid_o (span_valid[3]),
      .span_ready_i (span_ready[3]),
      .span_o       (nnu_span),
      .beat_valid_i (beat_valid[3]),
      .beat_ready_o (beat_ready[3]),
      .beat_data_i  (beat_data[3]),
      .beat_last_i  (beat_last[3]),
      .extra_valid_o(unused_extra_valid),
      .extra_ready_i(1'b1),
      .extra_o      (unused_extra),
      .raw_valid_o  (stream_valid),
      .raw_ready_i  (stream_ready),
      .raw_data_o   (stream_data),
      .raw_last_o   (unused_stream_last),
      .corrupt_o    (corrupt[2])
  );

  nnu #(
      .Units(ChipNnuUnits),
      .Lanes(ChipActivationLanes)
  ) u_nnu (
      .rst_ni          (nnu_rst_n),
      .job_valid_i     (body_valid[Nnu]),
      .job_ready_o     (body_ready[Nnu]),
      .job_i           (body[Nnu]),
      .job_done_o      (done[Nnu]),
      .weight_valid_i  (stream_valid),
      .weight_ready_o  (stream_ready),
      .weight_data_i   (stream_data),
      .sums_valid_i    (sums_valid),
      .sums_ready_o    (sums_ready),
      .sums_data_i     (sums_data),
      .sums_step_i     (sums_step),
      .sums_parameter_i(sums_parameter),
      .sums_addr_i     (sums_addr),
      .sums_count_i    (sums_count),
      .sums_last_i     (sums_last),
      .sums_done_o     (done[Array]),
      .load_valid_i    (constants_valid),
      .load_target_i   (constants_target),
      .load_index_i    (group_addr[LoadIndexBits-1:0]),
      .load_data_i     (group_data),
      .read_valid_o    (read_valid[1]),
      .read_ready_i    (read_ready[1]),
      .read_addr_o     (read_addr[AddressBits+:AddressBits]),
      .read_data_i     (read_data[1]),
      .write_valid_o   (result_valid),
      .write_addr_o    (result_addr),
      .write_data_o    (result_data),
      .write_low_o     (result_low),
      .write_high_o    (result_high),
      .*
  );

  row_buffer #(
      .Bytes    (ChipRowBufferBytes),
      .PortBytes(ChipPortBytes),
      .Regions  (ChipRowBufferRegions),
      .Readers  (3),
      .ReadBytes({32'(2 * Size), 32'(ChipPortBytes), 32'(ChipBeatBytes)})
  ) u_rows (
      .clk_i,
      .read_valid_i(read_valid),
      .read_ready_o(read_ready),
      .read_addr_i(read_addr),
      .read_data_o(read_data),
      .write_valid_i(result_valid || rows_valid),
      .write_addr_i(result_valid ? result_addr : group_addr),
      .write_data_i({
        result_data[PortBits-1:BeatBits], result_valid ? result_data[BeatBits-1:0] : group_data
      }),
      .write_low_i(result_valid ? result_low : RangeBits'(group_low)),
      .write_high_i(result_valid ? result_high : RangeBits'(group_high))
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_STABLE(grant_is_held_during_a_run, busy_o, grant_i)
  `DOVELA_ASSERT(the_host_waits_for_the_run, host_valid_i, !busy_o)
  `DOVELA_ASSERT(the_dma_engine_never_waits_to_read, run && read_valid[0], read_ready[0])
  `DOVELA_ASSERT(nnu_job_count_does_not_wrap, run && body_valid[Nnu] && body_ready[Nnu],
      nnu_jobs_q != '1)
`endif
endmodule
