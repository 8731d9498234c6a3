// The unpacking half of the DMA engine: a block's beats in, addressed groups out, one a clock.
// Bytes group_low_o <= i < group_high_o of a group count. job_i is held from start_i to the
// last group.
module dma_loader
  import dovela_pkg::*;
#(
    parameter  int BeatBytes = 16,
    localparam int RangeBits = $clog2(BeatBytes) + 1
) (
    input  logic                       clk_i,
    input  logic                       rst_ni,
    input  logic                       start_i,
    // verilator lint_off UNUSEDSIGNAL
    input  dma_job_t                   job_i,
    // verilator lint_on UNUSEDSIGNAL
    input  logic                       beat_valid_i,
    output logic                       beat_ready_o,
    input  logic     [8*BeatBytes-1:0] beat_data_i,
    input  logic                       beat_last_i,
    output logic                       group_valid_o,
    input  logic                       group_ready_i,
    output logic     [8*BeatBytes-1:0] group_data_o,
    output logic     [AddressBits-1:0] group_addr_o,
    output logic     [  RangeBits-2:0] group_low_o,
    output logic     [  RangeBits-1:0] group_high_o,
    output logic                       group_last_o,
    output logic                       corrupt_o
);
  logic entry_ends, unused_block_ready;

  // A parameter entry takes 16 indices, of which its planes use the first.
  assign entry_ends = job_i.route == RouteConstants && job_i.target == LoadTargetParameters &&
      group_addr_o[3:0] == 4'(ParameterPlanes - 1);
  assign group_high_o = RangeBits'(BeatBytes) - (group_last_o ? RangeBits'(job_i.tail) : '0);

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      group_addr_o <= job_i.address;
      group_low_o  <= (RangeBits - 1)'(job_i.head);
    end else if (group_valid_o && group_ready_i) begin
      group_low_o <= '0;
      group_addr_o <= group_addr_o + (job_i.route == RouteLoad ? AddressBits'(BeatBytes) :
          entry_ends ? AddressBits'(17 - ParameterPlanes) : AddressBits'(1));
    end
  end

  // The unpacker opens a block only once it has beats of it, and those come after start_i.
  unpacker #(
      .Lanes    (BeatBytes),
      .BeatBytes(BeatBytes)
  ) u_unpacker (
      .clk_i,
      .rst_ni,
      .block_valid_i (1'b1),
      .block_ready_o (unused_block_ready),
      .block_format_i(job_i.block.format),
      .block_groups_i(job_i.block.groups),
      .beat_valid_i,
      .beat_ready_o,
      .beat_data_i,
      .beat_last_i,
      .raw_valid_o   (group_valid_o),
      .raw_ready_i   (group_ready_i),
      .raw_data_o    (group_data_o),
      .raw_last_o    (group_last_o),
      .error_o       (corrupt_o)
  );

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_ASSERT(start_follows_the_last_group, start_i, !group_valid_o)
  `DOVELA_STABLE(job_is_held, start_i || beat_valid_i || group_valid_o, job_i)
  `DOVELA_STREAM(group_is_held, group_valid_o, group_ready_i,
      {group_addr_o, group_low_o, group_high_o})
`endif
endmodule
