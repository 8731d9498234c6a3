// The Dovela accelerator. The host sets the image's address and a window of memory on s_axil, and
// writes start. The chip then runs the whole image over m_axi, never outside the window, and raises
// irq_o with the bus idle. Its bursts are whole aligned beats, incrementing, at most BurstBeats long.
// rst_ni is synchronous, and resets both buses with the chip.
module dovela
  import dovela_pkg::*;
  import chip_pkg::*;
#(
    // Normal memory, neither cacheable nor bufferable: a write's response then comes from the memory
    // itself. With a bufferable AwCache, irq_o may rise before the outputs have arrived there.
    parameter logic [3:0] ArCache = 4'b0010,
    parameter logic [3:0] AwCache = 4'b0010,
    // Unprivileged, non-secure data.
    parameter logic [2:0] AxProt = 3'b010,
    localparam int BeatBits = 8 * ChipBeatBytes
) (
    input logic clk_i,
    input logic rst_ni,
    output logic irq_o,
    input logic s_axil_awvalid_i,
    output logic s_axil_awready_o,
    input logic [20:0] s_axil_awaddr_i,
    input logic s_axil_wvalid_i,
    output logic s_axil_wready_o,
    input logic [31:0] s_axil_wdata_i,
    input logic [3:0] s_axil_wstrb_i,
    output logic s_axil_bvalid_o,
    input logic s_axil_bready_i,
    output logic [1:0] s_axil_bresp_o,
    input logic s_axil_arvalid_i,
    output logic s_axil_arready_o,
    input logic [20:0] s_axil_araddr_i,
    output logic s_axil_rvalid_o,
    input logic s_axil_rready_i,
    output logic [31:0] s_axil_rdata_o,
    output logic [1:0] s_axil_rresp_o,
    output logic m_axi_awvalid_o,
    input logic m_axi_awready_i,
    output logic m_axi_awid_o,
    output logic [31:0] m_axi_awaddr_o,
    output logic [7:0] m_axi_awlen_o,
    output logic [2:0] m_axi_awsize_o,
    output logic [1:0] m_axi_awburst_o,
    output logic m_axi_awlock_o,
    output logic [3:0] m_axi_awcache_o,
    output logic [2:0] m_axi_awprot_o,
    output logic m_axi_wvalid_o,
    input logic m_axi_wready_i,
    output logic [BeatBits-1:0] m_axi_wdata_o,
    output logic [ChipBeatBytes-1:0] m_axi_wstrb_o,
    output logic m_axi_wlast_o,
    input logic m_axi_bvalid_i,
    output logic m_axi_bready_o,
    input logic m_axi_bid_i,
    input logic [1:0] m_axi_bresp_i,
    output logic m_axi_arvalid_o,
    input logic m_axi_arready_i,
    output logic m_axi_arid_o,
    output logic [31:0] m_axi_araddr_o,
    output logic [7:0] m_axi_arlen_o,
    output logic [2:0] m_axi_arsize_o,
    output logic [1:0] m_axi_arburst_o,
    output logic m_axi_arlock_o,
    output logic [3:0] m_axi_arcache_o,
    output logic [2:0] m_axi_arprot_o,
    input logic m_axi_rvalid_i,
    output logic m_axi_rready_o,
    input logic m_axi_rid_i,
    input logic [BeatBits-1:0] m_axi_rdata_i,
    input logic [1:0] m_axi_rresp_i,
    input logic m_axi_rlast_i,
    // High only in scan test, when rst_ni takes the place of every reset that the chip makes itself.
    input logic scan_mode_i = 1'b0
);
  logic start_written, start, stop, running, finish, busy, unused_ids;
  logic [31-ImageAlignBits:0] image;
  logic [31:0] window_base, window_size, cycles;
  logic [32:0] window_end_q;
  wire [31:0] counts[EventsBits-1:0];
  status_e status;
  events_t events;
  grant_t grant;
  axi_request_t axi_request;
  axi_response_t axi_response;

  logic request, request_write, read_done, write_done, refused;
  logic [19:0] request_addr, host_addr;
  logic [31:0] request_data, request_enable, read_data, host_wdata, host_rdata;
  logic [3:0] host_strobe;
  logic host_valid, host_ready, host_write;

  // ID 0, whole beats, incrementing, not exclusive.
  assign m_axi_awid_o = 1'b0;
  assign m_axi_awsize_o = 3'($clog2(ChipBeatBytes));
  assign m_axi_awburst_o = 2'b01;
  assign m_axi_awlock_o = 1'b0;
  assign m_axi_awcache_o = AwCache;
  assign m_axi_awprot_o = AxProt;
  assign m_axi_arid_o = m_axi_awid_o;
  assign m_axi_arsize_o = m_axi_awsize_o;
  assign m_axi_arburst_o = m_axi_awburst_o;
  assign m_axi_arlock_o = m_axi_awlock_o;
  assign m_axi_arcache_o = ArCache;
  assign m_axi_arprot_o = m_axi_awprot_o;

  assign m_axi_arvalid_o = axi_request.arvalid;
  assign m_axi_araddr_o = 32'(axi_request.araddr) << $clog2(ChipBeatBytes);
  assign m_axi_arlen_o = 8'(axi_request.arlen);
  assign m_axi_rready_o = axi_request.rready;
  assign m_axi_awvalid_o = axi_request.awvalid;
  assign m_axi_awaddr_o = 32'(axi_request.awaddr) << $clog2(ChipBeatBytes);
  assign m_axi_awlen_o = 8'(axi_request.awlen);
  assign m_axi_wvalid_o = axi_request.wvalid;
  assign m_axi_wdata_o = axi_request.wdata;
  assign m_axi_wstrb_o = axi_request.wstrb;
  assign m_axi_wlast_o = axi_request.wlast;
  assign m_axi_bready_o = 1'b1;

  assign axi_response.arready = m_axi_arready_i;
  assign axi_response.rvalid = m_axi_rvalid_i;
  assign axi_response.rdata = m_axi_rdata_i;
  assign axi_response.rresp = m_axi_rresp_i;
  assign axi_response.rlast = m_axi_rlast_i;
  assign axi_response.awready = m_axi_awready_i;
  assign axi_response.wready = m_axi_wready_i;
  assign axi_response.bvalid = m_axi_bvalid_i;
  assign axi_response.bresp = m_axi_bresp_i;
  assign unused_ids = m_axi_bid_i || m_axi_rid_i;

  // The host sees busy without a gap from its start write to the interrupt.
  assign start = start_written && !running && !finish;
  assign busy = start_written || running || finish;

  assign grant.image = image;
  assign grant.low = window_base;
  assign grant.high = window_end_q;

  always_ff @(posedge clk_i) window_end_q <= {1'b0, window_base} + {1'b0, window_size};

  dovela_registers u_registers (
      .clk(clk_i),
      .rst_n(rst_ni),
      .s_axil_awvalid(s_axil_awvalid_i),
      .s_axil_awready(s_axil_awready_o),
      .s_axil_awaddr(s_axil_awaddr_i),
      .s_axil_wvalid(s_axil_wvalid_i),
      .s_axil_wready(s_axil_wready_o),
      .s_axil_wdata(s_axil_wdata_i),
      .s_axil_wstrb(s_axil_wstrb_i),
      .s_axil_bvalid(s_axil_bvalid_o),
      .s_axil_bready(s_axil_bready_i),
      .s_axil_bresp(s_axil_bresp_o),
      .s_axil_arvalid(s_axil_arvalid_i),
      .s_axil_arready(s_axil_arready_o),
      .s_axil_araddr(s_axil_araddr_i),
      .s_axil_rvalid(s_axil_rvalid_o),
      .s_axil_rready(s_axil_rready_i),
      .s_axil_rdata(s_axil_rdata_o),
      .s_axil_rresp(s_axil_rresp_o),
      .s_axil_awprot(3'b000),
      .s_axil_arprot(3'b000),
      .hwif_in_locked(busy),
      .hwif_in_signature_value(32'(ChipSignature)),
      .hwif_in_sizes_array_size(8'(ChipArraySize)),
      .hwif_in_sizes_nnu_units(8'(ChipNnuUnits)),
      .hwif_in_sizes_row_buffer_kib(16'(ChipRowBufferBytes / Kib)),
      .hwif_in_depths_accumulator_depth(8'(ChipAccumulatorDepth)),
      .hwif_in_depths_parameter_entries(8'(ChipParameterEntries)),
      .hwif_in_depths_nnu_weight_rows(8'(ChipNnuWeightRows)),
      .hwif_out_control_start(start_written),
      .hwif_out_control_abort(stop),
      .hwif_in_status_busy(busy),
      .hwif_in_status_code(status),
      .hwif_out_interrupt_pending(irq_o),
      .hwif_in_interrupt_pending_hwclr(start),
      .hwif_in_interrupt_pending_hwset(finish),
      .hwif_out_image_address(image),
      .hwif_out_window_base_address(window_base),
      .hwif_out_window_size_bytes(window_size),
      .hwif_in_cycles_count(cycles),
      .hwif_in_events_count(counts),
      .hwif_out_nnu_req(request),
      .hwif_out_nnu_req_is_wr(request_write),
      .hwif_out_nnu_addr(request_addr),
      .hwif_out_nnu_wr_data(request_data),
      .hwif_out_nnu_wr_biten(request_enable),
      .hwif_in_nnu_rd_ack(read_done),
      .hwif_in_nnu_rd_data(read_data),
      .hwif_in_nnu_rd_err(refused),
      .hwif_in_nnu_wr_ack(write_done),
      .hwif_in_nnu_wr_err(refused)
  );

  nnu_window u_window (
      .clk_i,
      .rst_ni,
      .locked_i(busy),
      .request_i(request),
      .request_write_i(request_write),
      .request_addr_i(request_addr),
      .request_data_i(request_data),
      .request_enable_i(request_enable),
      .read_done_o(read_done),
      .write_done_o(write_done),
      .error_o(refused),
      .read_data_o(read_data),
      .host_valid_o(host_valid),
      .host_ready_i(host_ready),
      .host_write_o(host_write),
      .host_addr_o(host_addr),
      .host_wdata_o(host_wdata),
      .host_strobe_o(host_strobe),
      .host_rdata_i(host_rdata)
  );

  run_counters #(
      .Events(EventsBits)
  ) u_counters (
      .clk_i,
      .rst_ni,
      .start_i (start),
      .busy_i  (busy),
      .events_i(events),
      .cycles_o(cycles),
      .counts_o(counts)
  );

  dovela_core u_core (
      .clk_i,
      .rst_ni,
      .scan_mode_i,
      .start_i(start),
      .abort_i(stop),
      .grant_i(grant),
      .busy_o(running),
      .finish_o(finish),
      .status_o(status),
      .events_o(events),
      .host_valid_i(host_valid),
      .host_ready_o(host_ready),
      .host_write_i(host_write),
      .host_addr_i(host_addr),
      .host_wdata_i(host_wdata),
      .host_strobe_i(host_strobe),
      .host_rdata_o(host_rdata),
      .axi_o(axi_request),
      .axi_i(axi_response)
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  // AXI reserves the codes that allocate but are not modifiable.
  `DOVELA_REQUIRE(ar_cache_is_a_memory_type, ArCache[1] || ArCache[3:2] == '0)
  `DOVELA_REQUIRE(aw_cache_is_a_memory_type, AwCache[1] || AwCache[3:2] == '0)
  `DOVELA_NEXT(busy_has_no_gap, busy && !finish, busy)
  `DOVELA_ASSERT(the_bus_is_idle_at_the_interrupt, finish,
      !m_axi_arvalid_o && !m_axi_rready_o && !m_axi_awvalid_o && !m_axi_wvalid_o)
`endif
endmodule
