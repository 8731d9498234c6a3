// The rules that the chip must keep on both its buses. Any breach ends the simulation.
module bus_checker #(
    parameter int BeatBytes = 16
) (
    input logic                   clk_i,
    input logic                   rst_ni,
    input logic                   busy_i,
    input logic                   irq_i,
    input logic [           31:0] window_base_i,
    input logic [           31:0] window_size_i,
    input logic                   axi_arvalid,
    input logic                   arready,
    input logic [           31:0] axi_araddr,
    input logic [            7:0] axi_arlen,
    input logic [            2:0] axi_arsize,
    input logic [            1:0] axi_arburst,
    input logic                   axi_arlock,
    input logic [            3:0] axi_arcache,
    input logic [            2:0] axi_arprot,
    input logic                   rvalid,
    input logic                   axi_rready,
    input logic                   rlast,
    input logic                   axi_awvalid,
    input logic                   awready,
    input logic [           31:0] axi_awaddr,
    input logic [            7:0] axi_awlen,
    input logic [            2:0] axi_awsize,
    input logic [            1:0] axi_awburst,
    input logic                   axi_awlock,
    input logic [            3:0] axi_awcache,
    input logic [            2:0] axi_awprot,
    input logic                   axi_wvalid,
    input logic                   wready,
    input logic [8*BeatBytes-1:0] axi_wdata,
    input logic [  BeatBytes-1:0] axi_wstrb,
    input logic                   axi_wlast,
    input logic                   bvalid,
    input logic                   axi_bready,
    input logic                   host_awready,
    input logic                   host_wready,
    input logic                   host_arready,
    input logic                   host_bvalid,
    input logic                   host_bready,
    input logic [            1:0] host_bresp,
    input logic                   host_rvalid,
    input logic                   host_rready,
    input logic [           31:0] host_rdata,
    input logic [            1:0] host_rresp
);
  localparam int Lengths = 64;

  logic [44:0] read_q, write_q;
  logic [9*BeatBytes:0] data_q;
  logic [33:0] host_read_q;
  logic [1:0] host_response_q;
  logic [4:0] waited_q;
  bit just_reset_q;
  int unsigned reads, addresses, lasts, responses, paired, beats;
  int unsigned announced[Lengths], sent[Lengths];

  task automatic check_burst(input logic [44:0] burst);
    logic [33:0] first, after;
    first = 34'(burst[44:13]);
    after = first + (34'(burst[12:5]) + 1) * BeatBytes;
    if (burst[4:0] != {3'($clog2(BeatBytes)), 2'b01} || first % 34'(BeatBytes) != 0)
      $fatal(1, "the burst at 0x%h is not of whole, aligned, incrementing beats", first);
    if (first >> 12 != (after - 1) >> 12) $fatal(1, "the burst at 0x%h crosses 4 KiB", first);
    if (first < 34'(window_base_i) || after > 34'(window_base_i) + 34'(window_size_i))
      $fatal(1, "the burst at 0x%h leaves the granted window", first);
  endtask

  // A bufferable write may be answered on its way, and the interrupt could then overtake its data.
  task automatic check_attributes(input logic lock, input logic [3:0] cache,
                                  input logic [2:0] prot);
    if (cache !== 4'b0010) $fatal(1, "AxCACHE is %b, not normal non-bufferable memory", cache);
    if (prot !== 3'b010) $fatal(1, "AxPROT is %b, not unprivileged, non-secure data", prot);
    if (lock !== 1'b0) $fatal(1, "a burst is exclusive");
  endtask

  task automatic check_held;
    if (waited_q[0] && {axi_arvalid, axi_araddr, axi_arlen, axi_arsize, axi_arburst} !== {1'b1, read_q})
      $fatal(1, "AR changed before its handshake");
    if (waited_q[1] && {axi_awvalid, axi_awaddr, axi_awlen, axi_awsize, axi_awburst} !== {1'b1, write_q})
      $fatal(1, "AW changed before its handshake");
    if (waited_q[2] && {axi_wvalid, axi_wdata, axi_wstrb, axi_wlast} !== {1'b1, data_q})
      $fatal(1, "W changed before its handshake");
    if (waited_q[3] && {host_rvalid, host_rdata, host_rresp} !== {1'b1, host_read_q})
      $fatal(1, "the host's R changed before its handshake");
    if (waited_q[4] && {host_bvalid, host_bresp} !== {1'b1, host_response_q})
      $fatal(1, "the host's B changed before its handshake");
  endtask

  task automatic check_known;
    if (^{irq_i, axi_arvalid, axi_araddr, axi_arlen, axi_rready, axi_awvalid, axi_awaddr, axi_awlen} === 1'bx ||
        ^{axi_wvalid, axi_wdata, axi_wstrb, axi_wlast, axi_bready} === 1'bx)
      $fatal(1, "an X leaves the chip on its memory port or irq_o");
    if (^{host_awready, host_wready, host_arready, host_bvalid, host_bresp} === 1'bx ||
        ^{host_rvalid, host_rdata, host_rresp} === 1'bx)
      $fatal(1, "an X leaves the chip on the host's port");
  endtask

  task automatic check_cleared;
    if ({axi_araddr, axi_arlen, axi_awaddr, axi_awlen, axi_wdata, axi_wstrb, axi_wlast} !== '0)
      $fatal(1, "a reset left an address or data on the memory port");
  endtask

  always @(posedge clk_i) begin
    just_reset_q <= !rst_ni;
    if (!rst_ni) begin
      {reads, addresses, lasts, responses, paired, beats, waited_q} = '0;
    end else begin
      check_known();
      if (just_reset_q) check_cleared();
      if (waited_q != '0) check_held();
      waited_q = {
        host_bvalid && !host_bready,
        host_rvalid && !host_rready,
        axi_wvalid && !wready,
        axi_awvalid && !awready,
        axi_arvalid && !arready
      };
      if (host_bvalid) host_response_q = host_bresp;
      if (host_rvalid) host_read_q = {host_rdata, host_rresp};
      if (axi_arvalid) begin
        read_q = {axi_araddr, axi_arlen, axi_arsize, axi_arburst};
        check_burst(read_q);
        check_attributes(axi_arlock, axi_arcache, axi_arprot);
        if (arready) reads++;
      end
      if (axi_awvalid) begin
        write_q = {axi_awaddr, axi_awlen, axi_awsize, axi_awburst};
        check_burst(write_q);
        check_attributes(axi_awlock, axi_awcache, axi_awprot);
        announced[addresses%Lengths] = 32'(axi_awlen) + 1;
        if (awready) addresses++;
      end
      if (axi_wvalid) begin
        data_q = {axi_wdata, axi_wstrb, axi_wlast};
        if (wready) beats++;
        if (wready && axi_wlast) begin
          sent[lasts%Lengths] = beats;
          beats = 0;
          lasts++;
        end
      end
      if (paired != addresses && paired != lasts) begin
        if (sent[paired%Lengths] != announced[paired%Lengths])
          $fatal(1, "WLAST disagrees with AWLEN");
        paired++;
      end
      if (!busy_i && (axi_arvalid || axi_awvalid || axi_wvalid || reads != 0 || beats != 0 ||
                      responses != addresses || responses != lasts))
        $fatal(1, "the bus is not idle outside a run");
      if (rvalid && axi_rready && rlast) reads--;
      if (bvalid && axi_bready) responses++;
    end
  end
endmodule
