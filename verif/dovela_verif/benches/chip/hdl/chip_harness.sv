// The chip with its external memory, a checker on its buses and a recorder of all that it stores.
// Python drives the host's port and these settings between runs, and sleeps during one.
module chip_harness
  import dovela_pkg::*;
#(
    localparam int BeatBits = 8 * ChipBeatBytes
) (
    input logic clk_i,
    input logic rst_ni,
    input logic scan_mode_i,
    // The resets that reach the NNU and the DMA engine.
    output logic [1:0] resets_no,
    output logic irq_o,
    // Pulses: fill the memory and open the record; write the memory out and close the record.
    input logic load_i,
    input logic dump_i,
    input logic [31:0] image_base_i,
    input logic [31:0] image_beats_i,
    input logic [31:0] window_base_i,
    input logic [31:0] window_size_i,
    input logic [31:0] seed_i,
    input logic [15:0] latency_i,
    input logic [15:0] jitter_i,
    input logic [39:0] stalls_i,
    input logic [31:0] bad_read_i,
    input logic [31:0] bad_write_i,
    input logic [1:0] bad_response_i,
    input logic python_memory_i,
    // What run_monitor has seen since the last load.
    output logic [4:0] full_o,
    output logic [4:0] phases_o,
    output logic [7*32-1:0] causes_o,
    output logic [4:0] culprits_o,
    // What bus_monitor has seen since then.
    output logic [4:0] stalled_o,
    output logic [31:0] soonest_o,
    output logic [31:0] latest_o,
    output logic [5:0] errors_o,
    input logic host_awvalid,
    output logic host_awready,
    input logic [20:0] host_awaddr,
    input logic host_wvalid,
    output logic host_wready,
    input logic [31:0] host_wdata,
    input logic [3:0] host_wstrb,
    output logic host_bvalid,
    input logic host_bready,
    output logic [1:0] host_bresp,
    input logic host_arvalid,
    output logic host_arready,
    input logic [20:0] host_araddr,
    output logic host_rvalid,
    input logic host_rready,
    output logic [31:0] host_rdata,
    output logic [1:0] host_rresp,
    // What the chip drives, and the answers of a memory in Python.
    output logic axi_awvalid,
    input logic axi_awready,
    output logic axi_awid,
    output logic [31:0] axi_awaddr,
    output logic [7:0] axi_awlen,
    output logic [2:0] axi_awsize,
    output logic [1:0] axi_awburst,
    output logic axi_wvalid,
    input logic axi_wready,
    output logic [BeatBits-1:0] axi_wdata,
    output logic [ChipBeatBytes-1:0] axi_wstrb,
    output logic axi_wlast,
    input logic axi_bvalid,
    output logic axi_bready,
    input logic axi_bid,
    input logic [1:0] axi_bresp,
    output logic axi_arvalid,
    input logic axi_arready,
    output logic axi_arid,
    output logic [31:0] axi_araddr,
    output logic [7:0] axi_arlen,
    output logic [2:0] axi_arsize,
    output logic [1:0] axi_arburst,
    input logic axi_rvalid,
    output logic axi_rready,
    input logic axi_rid,
    input logic [BeatBits-1:0] axi_rdata,
    input logic [1:0] axi_rresp,
    input logic axi_rlast
);
  // The memory's side of the bus, and what the memory in SystemVerilog offers for it.
  logic awready, own_awready;
  logic wready, own_wready;
  logic bvalid, own_bvalid;
  logic [1:0] bresp, own_bresp;
  logic arready, own_arready;
  logic rvalid, own_rvalid;
  logic [BeatBits-1:0] rdata, own_rdata;
  logic [1:0] rresp, own_rresp;
  logic rlast, own_rlast;
  logic [3:0] axi_awcache, axi_arcache;
  logic [2:0] axi_awprot, axi_arprot;
  logic axi_awlock, axi_arlock;

  assign {awready, wready, bvalid, bresp, arready, rvalid, rdata, rresp, rlast} = python_memory_i ?
      {axi_awready, axi_wready, axi_bvalid, axi_bresp, axi_arready, axi_rvalid, axi_rdata, axi_rresp, axi_rlast} :
      {own_awready, own_wready, own_bvalid, own_bresp, own_arready, own_rvalid, own_rdata, own_rresp, own_rlast};

  // There may be an edge at time 0, while every input is still random.
  logic awake_q = 1'b0;
  wire  rst_n = rst_ni && awake_q;
  always @(posedge clk_i) awake_q <= 1'b1;

`ifdef VERILATOR
  // This register is the engines' reset. If it woke up high they would run for a clock from a
  // random state, and on some seeds reach a waived branch. Under Icarus it starts as X.
  initial u_chip.u_core.u_control.run_o = 1'b0;
`endif

  assign resets_no = {u_chip.u_core.u_nnu.rst_ni, u_chip.u_core.u_dma.rst_ni};

  dovela u_chip (
      .clk_i,
      .rst_ni(rst_n),
      .scan_mode_i(scan_mode_i && awake_q),
      .irq_o,
      .s_axil_awvalid_i(host_awvalid),
      .s_axil_awready_o(host_awready),
      .s_axil_awaddr_i(host_awaddr),
      .s_axil_wvalid_i(host_wvalid),
      .s_axil_wready_o(host_wready),
      .s_axil_wdata_i(host_wdata),
      .s_axil_wstrb_i(host_wstrb),
      .s_axil_bvalid_o(host_bvalid),
      .s_axil_bready_i(host_bready),
      .s_axil_bresp_o(host_bresp),
      .s_axil_arvalid_i(host_arvalid),
      .s_axil_arready_o(host_arready),
      .s_axil_araddr_i(host_araddr),
      .s_axil_rvalid_o(host_rvalid),
      .s_axil_rready_i(host_rready),
      .s_axil_rdata_o(host_rdata),
      .s_axil_rresp_o(host_rresp),
      .m_axi_awvalid_o(axi_awvalid),
      .m_axi_awready_i(awready),
      .m_axi_awid_o(axi_awid),
      .m_axi_awaddr_o(axi_awaddr),
      .m_axi_awlen_o(axi_awlen),
      .m_axi_awsize_o(axi_awsize),
      .m_axi_awburst_o(axi_awburst),
      .m_axi_awlock_o(axi_awlock),
      .m_axi_awcache_o(axi_awcache),
      .m_axi_awprot_o(axi_awprot),
      .m_axi_wvalid_o(axi_wvalid),
      .m_axi_wready_i(wready),
      .m_axi_wdata_o(axi_wdata),
      .m_axi_wstrb_o(axi_wstrb),
      .m_axi_wlast_o(axi_wlast),
      .m_axi_bvalid_i(bvalid),
      .m_axi_bready_o(axi_bready),
      .m_axi_bid_i(axi_bid),
      .m_axi_bresp_i(bresp),
      .m_axi_arvalid_o(axi_arvalid),
      .m_axi_arready_i(arready),
      .m_axi_arid_o(axi_arid),
      .m_axi_araddr_o(axi_araddr),
      .m_axi_arlen_o(axi_arlen),
      .m_axi_arsize_o(axi_arsize),
      .m_axi_arburst_o(axi_arburst),
      .m_axi_arlock_o(axi_arlock),
      .m_axi_arcache_o(axi_arcache),
      .m_axi_arprot_o(axi_arprot),
      .m_axi_rvalid_i(rvalid),
      .m_axi_rready_o(axi_rready),
      .m_axi_rid_i(axi_rid),
      .m_axi_rdata_i(rdata),
      .m_axi_rresp_i(rresp),
      .m_axi_rlast_i(rlast)
  );

  axi_memory #(
      .BeatBytes(ChipBeatBytes)
  ) u_memory (
      .enable_i(!python_memory_i),
      .awvalid_i(axi_awvalid),
      .awready_o(own_awready),
      .awaddr_i(axi_awaddr),
      .awlen_i(axi_awlen),
      .wvalid_i(axi_wvalid),
      .wready_o(own_wready),
      .wdata_i(axi_wdata),
      .wstrb_i(axi_wstrb),
      .bvalid_o(own_bvalid),
      .bready_i(axi_bready),
      .bresp_o(own_bresp),
      .arvalid_i(axi_arvalid),
      .arready_o(own_arready),
      .araddr_i(axi_araddr),
      .arlen_i(axi_arlen),
      .rvalid_o(own_rvalid),
      .rready_i(axi_rready),
      .rdata_o(own_rdata),
      .rresp_o(own_rresp),
      .rlast_o(own_rlast),
      .rst_ni(rst_n),
      .*
  );

  bus_checker #(
      .BeatBytes(ChipBeatBytes)
  ) u_checker (
      .busy_i(u_chip.busy),
      .irq_i (irq_o),
      .rst_ni(rst_n),
      .*
  );

  run_monitor u_monitor (
      .rst_ni(rst_n),
      .*
  );

  bus_monitor u_bus_monitor (
      .rst_ni(rst_n),
      .*
  );

  chip_recorder u_recorder (
      .irq_i(irq_o),
      .host_address_i(host_awvalid && host_awready),
      .host_data_i(host_wvalid && host_wready),
      .rst_ni(rst_n),
      .*
  );
endmodule
