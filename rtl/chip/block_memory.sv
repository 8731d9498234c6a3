// Everywhere that packed blocks live: the unified buffer and, over AXI, external memory.
// Four readers turn spans into beats, in this order of priority: the program, the DMA engine, the
// array's weights and the NNU's. The program's spans give only their lengths, since they follow
// each other from the image's start. The DMA engine is the one writer.
module block_memory
  import dovela_pkg::*;
  import chip_pkg::*;
#(
    parameter  int UnifiedBytes = 1024,
    localparam int BeatBytes    = ChipBeatBytes,
    localparam int Readers      = 4,
    localparam int BeatBits     = 8 * BeatBytes
) (
    input  logic                                 clk_i,
    input  logic                                 rst_ni,
    input  logic                                 run_i,
    input  grant_t                               grant_i,
    output logic                                 outside_o,
    output logic                                 bus_error_o,
    output logic                                 idle_o,
    input  logic          [         Readers-1:0] span_valid_i,
    output logic          [         Readers-1:0] span_ready_o,
    input  logic          [Readers*SpanBits-1:0] span_i,
    output logic          [         Readers-1:0] beat_valid_o,
    input  logic          [         Readers-1:0] beat_ready_i,
    output wire           [        BeatBits-1:0] beat_data_o     [Readers],
    output logic          [         Readers-1:0] beat_last_o,
    input  logic                                 unified_valid_i,
    input  logic                                 external_valid_i,
    output logic                                 external_ready_o,
    output logic                                 external_idle_o,
    input  beat_write_t                          write_i,
    output axi_request_t                         axi_o,
    input  axi_response_t                        axi_i
);
  // Beats that each reader may hold or have on the way. The program's few keep it from crowding
  // the bus; the NNU's many keep the bus busy while one batch-1 layer waits for the one before.
  localparam logic [Readers*32-1:0] Depths = {
    32'(ChipReadAheadBeats), 32'(ChipArrayReadAheadBeats), 32'd64, 32'd32
  };

  // Memory 0 is external and memory 1 is the unified buffer.
  wire [Readers-1:0] granted[2], client[2], responded[2];
  wire [BurstBits-1:0] burst[2];
  wire [BeatBits-1:0] response_data[2];
  logic [Readers*BurstBits-1:0] bursts;
  logic [Readers-1:0] burst_valid, burst_unified;
  logic [1:0] memory_ready, response_last, outside, bus_error;
  logic read_idle;

  assign outside_o = outside != '0;
  assign bus_error_o = bus_error != '0;
  assign idle_o = read_idle && external_idle_o;

  for (genvar r = 0; r < Readers; r++) begin : g_reader
    block_reader #(
        .FromStart(r == 0),
        .BeatBytes(BeatBytes),
        .Depth    (Depths[32*r+:32])
    ) u_reader (
        .clk_i,
        .rst_ni          (run_i),
        .span_valid_i    (span_valid_i[r]),
        .span_ready_o    (span_ready_o[r]),
        .span_i          (span_i[r*SpanBits+:SpanBits]),
        .burst_valid_o   (burst_valid[r]),
        .burst_ready_i   (granted[0][r] || granted[1][r]),
        .burst_unified_o (burst_unified[r]),
        .burst_o         (bursts[r*BurstBits+:BurstBits]),
        .response_valid_i(responded[0][r] || responded[1][r]),
        .response_data_i (responded[1][r] ? response_data[1] : response_data[0]),
        .response_last_i (responded[1][r] ? response_last[1] : response_last[0]),
        .beat_valid_o    (beat_valid_o[r]),
        .beat_ready_i    (beat_ready_i[r]),
        .beat_data_o     (beat_data_o[r]),
        .beat_last_o     (beat_last_o[r])
    );
  end

  for (genvar m = 0; m < 2; m++) begin : g_memory
    wire [Readers-1:0] here = m == 1 ? burst_unified : ~burst_unified;

    burst_arbiter #(
        .Clients(Readers)
    ) u_arbiter (
        .valid_i (burst_valid & here),
        .ready_o (granted[m]),
        .burst_i (bursts),
        .ready_i (memory_ready[m]),
        .client_o(client[m]),
        .burst_o (burst[m])
    );
  end

  axi_reader #(
      .BeatBytes(BeatBytes),
      .Clients  (Readers)
  ) u_axi_reader (
      .burst_client_i   (client[0]),
      .burst_ready_o    (memory_ready[0]),
      .burst_i          (burst[0]),
      .response_client_o(responded[0]),
      .response_data_o  (response_data[0]),
      .response_last_o  (response_last[0]),
      .outside_o        (outside[0]),
      .bus_error_o      (bus_error[0]),
      .idle_o           (read_idle),
      .arvalid_o        (axi_o.arvalid),
      .arready_i        (axi_i.arready),
      .araddr_o         (axi_o.araddr),
      .arlen_o          (axi_o.arlen),
      .rvalid_i         (axi_i.rvalid),
      .rready_o         (axi_o.rready),
      .rdata_i          (axi_i.rdata),
      .rresp_i          (axi_i.rresp),
      .rlast_i          (axi_i.rlast),
      .*
  );

  axi_writer #(
      .BeatBytes(BeatBytes)
  ) u_axi_writer (
      .beat_valid_i  (external_valid_i),
      .beat_ready_o  (external_ready_o),
      .beat_address_i(write_i.address),
      .beat_data_i   (write_i.data),
      .beat_strobe_i (write_i.strobe),
      .beat_last_i   (write_i.last),
      .outside_o     (outside[1]),
      .bus_error_o   (bus_error[1]),
      .idle_o        (external_idle_o),
      .awvalid_o     (axi_o.awvalid),
      .awready_i     (axi_i.awready),
      .awaddr_o      (axi_o.awaddr),
      .awlen_o       (axi_o.awlen),
      .wvalid_o      (axi_o.wvalid),
      .wready_i      (axi_i.wready),
      .wdata_o       (axi_o.wdata),
      .wstrb_o       (axi_o.wstrb),
      .wlast_o       (axi_o.wlast),
      .bvalid_i      (axi_i.bvalid),
      .bresp_i       (axi_i.bresp),
      .*
  );

  unified_buffer #(
      .Bytes    (UnifiedBytes),
      .BeatBytes(BeatBytes),
      .Clients  (Readers)
  ) u_unified (
      .clk_i,
      .rst_ni           (run_i),
      .burst_client_i   (client[1]),
      .burst_ready_o    (memory_ready[1]),
      .burst_i          (burst[1]),
      .write_address_i  (write_i.address),
      .write_strobe_i   (unified_valid_i ? write_i.strobe : '0),
      .write_data_i     (write_i.data),
      .response_client_o(responded[1]),
      .response_data_o  (response_data[1]),
      .response_last_o  (response_last[1])
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_ASSERT(one_memory_answers_a_reader, run_i && responded[0] != '0,
      (responded[0] & responded[1]) == '0)
  `DOVELA_ASSERT(one_memory_is_written, run_i && unified_valid_i, !external_valid_i)
  for (genvar m = 0; m < 2; m++) begin : g_memory_rules
    `DOVELA_ASSERT(one_reader_that_asks_is_granted, run_i && granted[m] != '0,
        `DOVELA_ONE_HOT(granted[m]) && (granted[m] & ~burst_valid) == '0)
  end
`endif
endmodule
