// Writes down, for recording.py, every byte that the chip stores, every burst, and each command's
// arrival, start and end, and tallies the stalls that are too many to write down. It watches the
// ports of the core's parts, from inside chip_harness.
module chip_recorder
  import dovela_pkg::*;
#(
    localparam int BeatBits = 8 * ChipBeatBytes
) (
    input logic                     clk_i,
    input logic                     rst_ni,
    input logic                     load_i,
    input logic                     dump_i,
    input logic                     host_address_i,
    input logic                     host_data_i,
    input logic                     irq_i,
    input logic                     axi_arvalid,
    input logic                     arready,
    input logic [             31:0] axi_araddr,
    input logic [              7:0] axi_arlen,
    input logic                     rvalid,
    input logic                     axi_rready,
    input logic                     axi_awvalid,
    input logic                     awready,
    input logic [             31:0] axi_awaddr,
    input logic [              7:0] axi_awlen,
    input logic                     axi_wvalid,
    input logic                     wready,
    input logic [     BeatBits-1:0] axi_wdata,
    input logic [ChipBeatBytes-1:0] axi_wstrb
);
  // As recording.py's Kind.
  localparam int ArrayRows = 0, NnuRows = 1, DmaRows = 2, Unified = 3, External = 4;
  localparam int ReadBurst = 5, WriteBurst = 6, HostAddress = 7, HostData = 8, Interrupt = 9;
  localparam int FirstArrival = 10, Feeding = 13, Tally = 14;
  // As its TALLIES.
  localparam int WaitWeights = 0, WaitOutput = 1, WaitBuffer = 2, BeatRead = 3, Tallies = 4;

  logic [ChipPortBytes-1:0] bytes;
  logic [32*EventsBits-1:0] counts;
  logic [4:0] starts;
  logic [2:0] held, held_q;
  logic irq_q, run_q, feeding, feeding_q;
  int unsigned tallies[Tallies];
  int unsigned cycle = 0;
  int stores = 0, commands = 0, writer;

  task automatic note(input int kind, input logic [31:0] address, input logic [31:0] strobe,
                      input logic [BeatBits-1:0] data);
    $fwrite(stores, "%u", {data, strobe, address, cycle, kind});
  endtask

  task automatic note_rows;
    bytes = {ChipPortBytes{1'b1}} << u_chip.u_core.u_rows.write_low_i &
        ~({ChipPortBytes{1'b1}} << u_chip.u_core.u_rows.write_high_i);
    writer = !u_chip.u_core.result_valid ? DmaRows : u_chip.u_core.u_nnu.write_is_sums ? ArrayRows : NnuRows;
    for (int at = 0; at < ChipPortBytes; at += ChipBeatBytes) begin
      if (bytes[at+:ChipBeatBytes] != '0) begin
        note(writer, 32'(u_chip.u_core.u_rows.write_addr_i) + at, 32'(bytes[at+:ChipBeatBytes]),
             u_chip.u_core.u_rows.write_data_i[8*at+:BeatBits]);
      end
    end
  endtask

  task automatic note_commands;
    for (int e = 0; e < EventsBits; e++) counts[32*e+:32] = u_chip.counts[e];
    $fwrite(commands, "%u", {counts, 32'(u_chip.u_core.done), 32'(starts), cycle});
  endtask

  task automatic note_waits;
    held = {
      u_chip.u_core.g_queue[2].u_queue.whole,
      u_chip.u_core.g_queue[1].u_queue.whole,
      u_chip.u_core.g_queue[0].u_queue.whole
    };
    for (int q = 0; q < 3; q++) if (held[q] && !held_q[q]) note(FirstArrival + q, '0, '0, '0);
    feeding = u_chip.u_core.u_array.u_feeder.job_valid_i || u_chip.u_core.u_array.u_matrix.value_valid_i;
    if (feeding != feeding_q) note(Feeding, '0, '0, '0);
    {held_q, feeding_q} = {held, feeding};
  endtask

  task automatic tally;
    if (u_chip.u_core.u_array.u_matrix.value_valid_i && !u_chip.u_core.u_array.u_matrix.value_ready_o) begin
      if (u_chip.u_core.u_array.u_matrix.tile_due_o) tallies[WaitWeights] += 1;
      else tallies[WaitOutput] += 1;
    end
    if (u_chip.u_core.u_array.read_valid_o && !u_chip.u_core.u_array.read_ready_i) begin
      tallies[WaitBuffer] += 1;
    end
    if (rvalid && axi_rready) tallies[BeatRead] += 1;
  endtask

  always @(posedge clk_i) begin
    if (stores != 0 && (load_i || dump_i)) begin
      $fclose(stores);
      $fclose(commands);
      stores = 0;
    end
    if (rst_ni && load_i) begin
      stores = $fopen("stores.bin", "wb");
      commands = $fopen("commands.bin", "wb");
      {held_q, feeding_q, run_q} = '0;
      for (int t = 0; t < Tallies; t++) tallies[t] = 0;
    end
    if (stores != 0 && rst_ni) begin
      if (u_chip.u_core.run) begin
        if (u_chip.u_core.u_rows.write_valid_i) note_rows();
        if (u_chip.u_core.u_memory.u_unified.write_strobe_i != '0) begin
          note(Unified, 32'(u_chip.u_core.u_memory.u_unified.write_address_i) * ChipBeatBytes,
               32'(u_chip.u_core.u_memory.u_unified.write_strobe_i),
               u_chip.u_core.u_memory.u_unified.write_data_i);
        end
        starts = u_chip.u_core.body_valid & u_chip.u_core.body_ready;
        if (starts != '0 || u_chip.u_core.done != '0) note_commands();
        note_waits();
        tally();
      end else if (run_q) begin
        for (int t = 0; t < Tallies; t++) note(Tally, tallies[t], '0, '0);
      end
      run_q = u_chip.u_core.run;
      if (axi_arvalid && arready) note(ReadBurst, axi_araddr, 32'(axi_arlen) + 1, '0);
      if (axi_awvalid && awready) note(WriteBurst, axi_awaddr, 32'(axi_awlen) + 1, '0);
      if (axi_wvalid && wready) note(External, '0, 32'(axi_wstrb), axi_wdata);
      if (host_address_i) note(HostAddress, '0, '0, '0);
      if (host_data_i) note(HostData, '0, '0, '0);
      if (irq_i && !irq_q) note(Interrupt, '0, '0, '0);
    end
    irq_q = irq_i;
    cycle++;
  end
endmodule
