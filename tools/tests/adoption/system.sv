// A host and a memory around an exported AXI wrapper. It runs the image in @NAME@.hex once, and
// writes the memory, as the host sees it at the interrupt, to @NAME@.out.
module @NAME@_system;
  localparam int Bytes = @BEAT_BYTES@, Beats = @BEATS@, BufferedFor = 1000;

  logic aclk = 1'b0, aresetn = 1'b0, irq;
  logic s_axi_awvalid = 1'b0, s_axi_wvalid = 1'b0, s_axi_awready, s_axi_wready, s_axi_bvalid;
  logic s_axi_arready, s_axi_rvalid;
  logic [1:0] s_axi_bresp, s_axi_rresp;
  logic [20:0] s_axi_awaddr;
  logic [31:0] s_axi_wdata, s_axi_rdata;
  wire s_axi_bready = 1'b1, s_axi_arvalid = 1'b0, s_axi_rready = 1'b1;
  wire [20:0] s_axi_araddr = '0;
  wire [3:0] s_axi_wstrb = '1;
  wire [2:0] s_axi_awprot = '0, s_axi_arprot = '0;

  logic m_axi_awvalid, m_axi_awid, m_axi_awlock, m_axi_wvalid, m_axi_wlast, m_axi_bready;
  logic m_axi_arvalid, m_axi_arid, m_axi_arlock, m_axi_rready;
  logic [31:0] m_axi_awaddr, m_axi_araddr;
  logic [7:0] m_axi_awlen, m_axi_arlen, left;
  logic [3:0] m_axi_awcache, m_axi_arcache;
  logic [2:0] m_axi_awsize, m_axi_arsize, m_axi_awprot, m_axi_arprot;
  logic [1:0] m_axi_awburst, m_axi_arburst;
  logic [Bytes-1:0] m_axi_wstrb;
  logic m_axi_rvalid = 1'b0, m_axi_wready = 1'b0, m_axi_bvalid = 1'b0;

  // The chip sees its own writes at once. The host sees a bufferable one later, as AXI allows.
  logic [8*Bytes-1:0] m_axi_wdata, beat, buffered[Beats], memory[Beats];
  int read_at, write_at, delay;
  wire [8*Bytes-1:0] m_axi_rdata = buffered[read_at];
  wire m_axi_arready = !m_axi_rvalid, m_axi_awready = !m_axi_wready && !m_axi_bvalid;
  wire m_axi_rlast = left == 0, m_axi_rid = 1'b0, m_axi_bid = 1'b0;
  wire [1:0] m_axi_rresp = '0, m_axi_bresp = '0;

  @WRAPPER@ u_chip (.*);

  always #1 aclk = !aclk;

  always @(posedge aclk) begin
    if (aresetn && m_axi_arvalid && m_axi_arready) begin
      $display("read %b %b", m_axi_arcache, m_axi_arprot);
      {m_axi_rvalid, read_at, left} <= {1'b1, m_axi_araddr / Bytes, m_axi_arlen};
    end
    if (m_axi_rvalid && m_axi_rready) begin
      {m_axi_rvalid, read_at, left} <= {!m_axi_rlast, read_at + 32'd1, left - 8'd1};
    end
    if (aresetn && m_axi_awvalid && m_axi_awready) begin
      $display("write %b %b", m_axi_awcache, m_axi_awprot);
      {m_axi_wready, write_at} <= {1'b1, m_axi_awaddr / Bytes};
      delay <= m_axi_awcache[0] ? BufferedFor : 0;
    end
    if (m_axi_wvalid && m_axi_wready) begin
      beat = buffered[write_at];
      for (int i = 0; i < Bytes; i++) if (m_axi_wstrb[i]) beat[8*i+:8] = m_axi_wdata[8*i+:8];
      buffered[write_at] <= beat;
      memory[write_at] <= #(delay) beat;
      {m_axi_wready, m_axi_bvalid, write_at} <= {!m_axi_wlast, m_axi_wlast, write_at + 32'd1};
    end
    if (m_axi_bvalid && m_axi_bready) m_axi_bvalid <= 1'b0;
  end

  task automatic write(input logic [20:0] address, input logic [31:0] data);
    {s_axi_awvalid, s_axi_wvalid, s_axi_awaddr, s_axi_wdata} <= {2'b11, address, data};
    do begin
      @(posedge aclk);
      if (s_axi_awready) s_axi_awvalid <= 1'b0;
      if (s_axi_wready) s_axi_wvalid <= 1'b0;
    end while (!s_axi_bvalid);
  endtask

  bit done = 1'b0;

  initial begin
    $readmemh("@NAME@.hex", memory);
    $readmemh("@NAME@.hex", buffered);
    repeat (4) @(posedge aclk);
    aresetn <= 1'b1;
    write(@WINDOW_SIZE@, Beats * Bytes);
    write(@CONTROL@, @START@);
    repeat (20_000) if (irq !== 1'b1) @(posedge aclk);
    if (irq !== 1'b1) $fatal(1, "no interrupt");
    $writememh("@NAME@.out", memory);
    done = 1'b1;
  end
endmodule
