// Keeps, for the coverage model, how the memory has behaved at the chip's pins since the last load.
module bus_monitor (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        load_i,
    input  logic        axi_arvalid,
    input  logic        arready,
    input  logic        rvalid,
    input  logic        axi_rready,
    input  logic        rlast,
    input  logic [ 1:0] rresp,
    input  logic        axi_awvalid,
    input  logic        awready,
    input  logic        axi_wvalid,
    input  logic        wready,
    input  logic        axi_wlast,
    input  logic        bvalid,
    input  logic        axi_bready,
    input  logic [ 1:0] bresp,
    // From the low end: AR, R, AW, W, B. R stalls if it pauses inside a burst, and B if a write
    // waits longer for its response than any read did for its data.
    output logic [ 4:0] stalled_o,
    // The fewest and the most clocks from an address to its data, with no other read open.
    output logic [31:0] soonest_o,
    output logic [31:0] latest_o,
    // From the low end: EXOKAY, SLVERR and DECERR for a read, and the same for a write.
    output logic [ 5:0] errors_o
);
  int unsigned reads, addresses, data, responses, read_wait, write_wait, longest_write_wait;
  logic in_burst;

  task automatic follow_reads;
    if (axi_arvalid && !arready) stalled_o[0] = 1'b1;
    if (in_burst && !rvalid) stalled_o[1] = 1'b1;
    if (read_wait != 0 && rvalid) begin
      if (soonest_o == 0 || read_wait < soonest_o) soonest_o = read_wait;
      if (read_wait > latest_o) latest_o = read_wait;
      read_wait = 0;
    end
    if (read_wait != 0 || (axi_arvalid && arready && reads == 0)) read_wait++;
    if (axi_arvalid && arready) reads++;
    if (rvalid && axi_rready) begin
      in_burst = !rlast;
      if (rlast) reads--;
      if (rresp != '0) errors_o[3'(rresp)-3'd1] = 1'b1;
    end
  endtask

  task automatic follow_writes;
    if (axi_awvalid && !awready) stalled_o[2] = 1'b1;
    if (axi_wvalid && !wready) stalled_o[3] = 1'b1;
    if (axi_awvalid && awready) addresses++;
    if (axi_wvalid && wready && axi_wlast) data++;
    write_wait = !bvalid && addresses != responses && data != responses ? write_wait + 1 : 0;
    if (write_wait > longest_write_wait) longest_write_wait = write_wait;
    if (bvalid && axi_bready) begin
      responses++;
      if (bresp != '0) errors_o[3'(bresp)+3'd2] = 1'b1;
    end
  endtask

  always @(posedge clk_i) begin
    if (!rst_ni || load_i) begin
      {stalled_o, soonest_o, latest_o, errors_o, in_burst} = '0;
      {reads, addresses, data, responses, read_wait, write_wait, longest_write_wait} = '0;
    end else begin
      if (axi_arvalid || reads != 0) follow_reads();
      if (axi_awvalid || axi_wvalid || addresses != responses) follow_writes();
      stalled_o[4] = longest_write_wait > latest_o;
    end
  end
endmodule
