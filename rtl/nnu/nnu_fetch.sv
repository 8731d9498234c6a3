// The program memory and the program counter. From two clocks after start_i it shows the job's
// instructions in the order that they run, over and over, and moves on at each next_i.
// next_i must be high in the clock after start_i, and the job's fields hold from then on.
// Between jobs, peek_i shows any instruction two clocks later.
//
// The counter runs one instruction ahead, on a small copy of each instruction's loop field, so
// that it never waits for the large memory. An instruction that was not written since reset reads
// as zero, so that no job's control depends on the memory's initial state.
module nnu_fetch
  import dovela_pkg::*;
#(
    localparam int PcBits   = $clog2(ProgramDepth),
    localparam int WordBits = 8 * InstructionBytes
) (
    input logic clk_i,
    input logic rst_ni,
    input logic start_i,
    input logic [PcBits-1:0] start_pc_i,
    input logic [PcBits:0] length_i,
    input logic [CountBits-1:0] passes_i,
    input logic next_i,
    output nnu_instruction_t instruction_o,
    output logic ends_point_o,
    input logic write_i,
    input logic [InstructionBytes-1:0] write_bytes_i,
    input logic [PcBits-1:0] write_pc_i,
    input logic [WordBits-1:0] write_data_i,
    input logic peek_i,
    input logic [PcBits-1:0] peek_pc_i,
    output logic [WordBits-1:0] peek_data_o
);
  logic [ProgramDepth-1:0] written_q;
  logic [PcBits-1:0] pc_d, pc_q, first_q, write_pc_q, loop;
  logic [PcBits:0] position_q;
  logic [CountBits-1:0] pass_q;
  logic [InstructionBytes-1:0] write_q;
  logic [WordBits-1:0] write_data_q, word;
  logic moves, loops, jumps, ends_point, known_q, shown_q, peek_q, writes_q, fills_q;
  // verilator lint_off UNUSEDSIGNAL
  nnu_instruction_t new_bits, new_mask_q;
  // verilator lint_on UNUSEDSIGNAL

  function automatic logic [WordBits-1:0] bit_mask(input logic [InstructionBytes-1:0] bytes);
    for (int i = 0; i < InstructionBytes; i++) bit_mask[8*i+:8] = {8{bytes[i]}};
  endfunction

  assign moves = start_i || next_i || peek_i;
  assign loops = known_q && loop != '0;
  assign jumps = loops && pass_q != passes_i;
  assign ends_point = !jumps && position_q == length_i;
  assign pc_d = start_i ? start_pc_i : peek_i ? peek_pc_i : ends_point ? first_q :
      jumps ? pc_q + 1'b1 - loop : pc_q + 1'b1;
  assign peek_data_o = shown_q ? word : '0;
  assign instruction_o = peek_data_o[NnuInstructionBits-1:0];

  assign new_bits = write_data_q[NnuInstructionBits-1:0];

  always_ff @(posedge clk_i) begin
    peek_q <= peek_i;
    if (next_i || peek_q) {shown_q, ends_point_o} <= {known_q, ends_point};
    if (moves) {pc_q, known_q} <= {pc_d, written_q[pc_d]};
    if (start_i) begin
      first_q <= start_pc_i;
      position_q <= 1;
      pass_q <= 1;
    end else if (next_i) begin
      position_q <= jumps ? position_q + 1'b1 - {1'b0, loop} : ends_point ? 1 : position_q + 1'b1;
      if (loops) pass_q <= jumps ? pass_q + 1'b1 : 1;
    end

    if (!rst_ni) written_q <= '0;
    else if (write_i) written_q[write_pc_i] <= 1'b1;
    // The first write to an instruction also zeroes its other bytes.
    {writes_q, fills_q, write_q} <= write_i ? {1'b1, !written_q[write_pc_i], write_bytes_i} : '0;
    if (write_i) begin
      write_pc_q   <= write_pc_i;
      new_mask_q   <= NnuInstructionBits'(bit_mask(write_bytes_i));
      write_data_q <= bit_mask(write_bytes_i) & write_data_i;
    end
  end

  ram #(
      .Width(PcBits),
      .Depth(ProgramDepth),
      .Lanes(PcBits)
  ) u_loops (
      .clk_i,
      .write_i     (new_mask_q.loop & {PcBits{writes_q}} | {PcBits{fills_q}}),
      .write_addr_i(write_pc_q),
      .write_data_i(new_bits.loop),
      .read_i      (moves),
      .read_addr_i (pc_d),
      .read_data_o (loop)
  );

  ram #(
      .Width(WordBits),
      .Depth(ProgramDepth),
      .Lanes(InstructionBytes)
  ) u_memory (
      .clk_i,
      .write_i     (write_q | {InstructionBytes{fills_q}}),
      .write_addr_i(write_pc_q),
      .write_data_i(write_data_q),
      .read_i      (next_i || peek_q),
      .read_addr_i (pc_q),
      .read_data_o (word)
  );
endmodule
