// The host's window onto the program, weight and data memories, and onto the job register.
//
// An access takes 5 clocks, and longer only if the row buffer refuses its read. A write goes out a
// byte a clock. While the host's job runs, everything but the status reads 0 and ignores writes.
module nnu_host_window
  import dovela_pkg::*;
#(
    parameter int Units = 4
) (
    input  logic                              clk_i,
    input  logic                              rst_ni,
    input  logic                              host_valid_i,
    output logic                              host_ready_o,
    input  logic                              host_write_i,
    input  logic     [                  19:2] host_addr_i,
    input  logic     [                  31:0] host_wdata_i,
    input  logic     [                   3:0] host_strobe_i,
    output logic     [                  31:0] host_rdata_o,
    // One byte of one memory.
    output logic     [                  18:0] addr_o,
    output logic     [                   7:0] byte_o,
    output logic                              write_program_o,
    output logic                              write_weights_o,
    output logic                              write_data_o,
    output logic                              write_job_o,
    output logic                              read_program_o,
    output logic                              read_weights_o,
    output logic                              read_data_o,
    input  logic                              read_data_ready_i,
    input  logic     [8*InstructionBytes-1:0] program_i,
    input  logic     [          16*Units-1:0] weights_i,
    input  logic     [                  31:0] data_i,
    input  nnu_job_t                          job_i,
    output logic                              job_valid_o,
    input  logic                              job_ready_i,
    input  logic                              job_done_i,
    output logic                              running_o
);
  // One-hot, in the order of the address bits that choose them.
  logic data_q, weights_q, program_q, control_q, job_q;
  logic [4:0] chosen;
  logic [3:0] phase_q, strobe_q;
  logic [31:0] wdata_q, data_word_q, weights_word_q, program_word_q, job_word_q;
  logic [127:0] job_words_q;
  logic reads_q, begins, reads, writes;

  function automatic logic [4:0] region(input logic [19:0] addr);
    if ((addr & 20'(HostData)) != '0) region = 5'b10000;
    else if ((addr & 20'(HostWeights)) != '0) region = 5'b01000;
    else if ((addr & 20'(HostProgram)) != '0) region = 5'b00100;
    else region = (addr & 20'(HostControl)) != '0 ? 5'b00010 : 5'b00001;
  endfunction

  assign begins = host_valid_i && phase_q == '0 && !host_ready_o;
  assign reads = phase_q[0] && reads_q;
  assign writes = strobe_q[0];
  assign byte_o = wdata_q[7:0];
  assign chosen = region({host_addr_i, 2'b00}) & (running_o ? 5'b00010 : 5'b11111);
  assign {write_weights_o, write_program_o} = {weights_q, program_q} & {2{writes}};
  assign write_job_o = job_q && writes;
  assign {read_weights_o, read_program_o} = {weights_q, program_q} & {2{reads}};

  always_ff @(posedge clk_i) begin
    if (phase_q[1]) job_words_q <= 128'(job_i >> {addr_o[6:4], 7'd0});
    if (phase_q[2]) begin
      data_word_q <= data_i;
      weights_word_q <= weights_i[32*addr_o[$clog2(Units):2]+:32];
      program_word_q <= program_i[32*addr_o[4:2]+:32];
      job_word_q <= job_words_q[32*addr_o[3:2]+:32];
    end
    if (phase_q[3]) begin
      host_rdata_o <= 32'(control_q && running_o);
      if (reads_q && data_q) host_rdata_o <= data_word_q;
      if (reads_q && weights_q) host_rdata_o <= weights_word_q;
      if (reads_q && program_q) host_rdata_o <= program_word_q;
      if (reads_q && job_q) host_rdata_o <= job_word_q;
    end

    if (begins) begin
      {data_q, weights_q, program_q, control_q, job_q} <= chosen;
      addr_o <= {host_addr_i[18:2], 2'b00};
      wdata_q <= host_wdata_i;
      reads_q <= !host_write_i;
    end else if (strobe_q != '0) begin
      addr_o[1:0] <= addr_o[1:0] + 1'b1;
      wdata_q <= wdata_q >> 8;
    end

    if (!rst_ni) begin
      {phase_q, strobe_q, host_ready_o, job_valid_o, running_o} <= '0;
      {read_data_o, write_data_o} <= '0;
    end else begin
      // These two steer the row buffer's ports, so they come straight from registers.
      read_data_o <= begins ? (chosen[4] && !host_write_i) : (read_data_o && !read_data_ready_i);
      write_data_o <= begins ? (chosen[4] && host_write_i && host_strobe_i[0]) : (data_q && strobe_q[1]);
      if (!read_data_o || read_data_ready_i) {host_ready_o, phase_q} <= {phase_q, begins};
      strobe_q <= (begins && host_write_i) ? host_strobe_i : (strobe_q >> 1);
      if (writes && control_q && phase_q[0] && byte_o[0] && !running_o) begin
        {job_valid_o, running_o} <= '1;
      end else begin
        job_valid_o <= job_valid_o && !job_ready_i;
        running_o   <= running_o && !job_done_i;
      end
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_STREAM(access_is_held, host_valid_i, host_ready_o,
      {host_write_i, host_addr_i, host_wdata_i, host_strobe_i})
  `DOVELA_STREAM(job_is_held, job_valid_o, job_ready_i, job_i)
  `DOVELA_ASSERT(phase_is_one_hot, phase_q != '0, `DOVELA_ONE_HOT(phase_q))
  `DOVELA_ASSERT(one_region_is_chosen, begins && !running_o, `DOVELA_ONE_HOT(chosen))
  `DOVELA_ASSERT(a_job_locks_out_reads, running_o,
      !(read_program_o || read_weights_o || read_data_o))
  `DOVELA_ASSERT(a_job_locks_out_writes, running_o,
      !(write_program_o || write_weights_o || write_data_o || write_job_o))
`endif
endmodule
