// The program memory and the program counter. From the clock after start_i it shows the job's
// instructions in the order that they run, over and over, and moves on at each next_i.
//
// An instruction that was not written since reset reads as zero, so that no job's control
// depends on the memory's initial state.
module nnu_fetch
  import dovela_pkg::*;
#(
    localparam int PcBits   = $clog2(ProgramDepth),
    localparam int WordBits = 8 * InstructionBytes
) (
    input  logic                                    clk_i,
    input  logic                                    rst_ni,
    input  logic                                    start_i,
    input  logic             [          PcBits-1:0] first_i,
    input  logic             [          PcBits-1:0] last_i,
    input  logic             [       CountBits-1:0] passes_i,
    input  logic                                    next_i,
    output nnu_instruction_t                        instruction_o,
    output logic                                    ends_point_o,
    input  logic             [InstructionBytes-1:0] write_i,
    input  logic             [          PcBits-1:0] write_pc_i,
    input  logic             [        WordBits-1:0] write_data_i,
    input  logic                                    peek_i,
    input  logic             [          PcBits-1:0] peek_pc_i,
    output logic             [        WordBits-1:0] peek_data_o
);
  logic [ProgramDepth-1:0] written_q;
  logic [PcBits-1:0] pc_d, pc_q, following;
  logic [InstructionBytes-1:0] write_q;
  logic [PcBits-1:0] write_pc_q;
  logic [WordBits-1:0] write_data_q, word;
  logic loops, last_pass, jumps, read, unused_first, unused_advance;

  function automatic logic [WordBits-1:0] others_zero(input logic [WordBits-1:0] bytes);
    for (int i = 0; i < InstructionBytes; i++)
    others_zero[8*i+:8] = bytes[8*i+:8] & {8{write_i[i]}};
  endfunction

  assign peek_data_o = written_q[pc_q] ? word : '0;
  assign instruction_o = peek_data_o[NnuInstructionBits-1:0];
  assign loops = instruction_o.loop != '0;
  assign jumps = loops && !last_pass;
  assign ends_point_o = !jumps && pc_q == last_i;
  assign read = start_i || next_i || peek_i;

  assign following = pc_q + 1'b1 - (last_pass ? '0 : instruction_o.loop);
  assign pc_d = peek_i ? peek_pc_i : start_i || ends_point_o ? first_i : following;

  always_ff @(posedge clk_i) begin
    if (read) pc_q <= pc_d;
    write_q <= '0;
    if (!rst_ni) begin
      written_q <= '0;
    end else if (write_i != '0) begin
      write_q <= written_q[write_pc_i] ? write_i : '1;
      write_pc_q <= write_pc_i;
      write_data_q <= others_zero(write_data_i);
      written_q[write_pc_i] <= 1'b1;
    end
  end

  loop_nest #(
      .Levels(1),
      .Width (CountBits)
  ) u_passes (
      .clk_i,
      .start_i,
      .step_i   (next_i && loops),
      .count_i  (passes_i),
      .first_o  (unused_first),
      .last_o   (last_pass),
      .advance_o(unused_advance)
  );

  ram #(
      .Width(WordBits),
      .Depth(ProgramDepth),
      .Lanes(InstructionBytes)
  ) u_memory (
      .clk_i,
      .write_i     (write_q),
      .write_addr_i(write_pc_q),
      .write_data_i(write_data_q),
      .read_i      (read),
      .read_addr_i (pc_d),
      .read_data_o (word)
  );
endmodule
