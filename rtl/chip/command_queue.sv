// One engine's queue. It stores commands as beats, puts each together again, and offers it once
// the engines that its header names have finished enough commands.
module command_queue
  import dovela_pkg::*;
#(
    parameter int BeatBytes = 16,
    parameter int BodyBits  = 64
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,
    input  logic                   beat_valid_i,
    output logic                   beat_ready_o,
    input  logic [8*BeatBytes-1:0] beat_data_i,
    // Finished commands of the array, the NNU and the DMA engine, from the low end.
    input  logic [ 3*WaitBits-1:0] finished_i,
    output logic                   body_valid_o,
    input  logic                   body_ready_i,
    output logic [   BodyBits-1:0] body_o,
    output logic                   waiting_o
);
  localparam int BeatBits = 8 * BeatBytes;
  localparam int CommandBits = HeaderBits + BodyBits;
  localparam int Beats = (CommandBits + BeatBits - 1) / BeatBits;
  localparam int WaitsAt = HeaderBits - 3 * WaitBits;

  logic [CommandBits-1:WaitsAt] command_q;
  logic [$clog2(Beats+1)-1:0] held_q;
  // verilator lint_off UNUSEDSIGNAL
  logic [BeatBits-1:0] beat;  // If it holds a whole command, its opcode and padding are not read.
  // verilator lint_on UNUSEDSIGNAL
  logic [2:0] behind;
  logic beat_valid, whole;

  stream_fifo #(
      .Width(BeatBits),
      .Depth(ChipQueueBeats)
  ) u_beats (
      .clk_i,
      .rst_ni,
      .in_valid_i (beat_valid_i),
      .in_ready_o (beat_ready_o),
      .in_data_i  (beat_data_i),
      .out_valid_o(beat_valid),
      .out_ready_i(!whole),
      .out_data_o (beat)
  );

  for (genvar e = 0; e < 3; e++) begin : g_engine
    assign behind[e] = $signed(
        finished_i[e*WaitBits+:WaitBits] - command_q[WaitsAt+e*WaitBits+:WaitBits]
    ) < 0;
  end

  assign whole = held_q == $bits(held_q)'(Beats);
  assign body_o = command_q[HeaderBits+:BodyBits];
  assign waiting_o = whole && !body_valid_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || (body_valid_o && body_ready_i)) begin
      held_q <= '0;
      body_valid_o <= 1'b0;
    end else if (whole) begin
      if (behind == '0) body_valid_o <= 1'b1;
    end else if (beat_valid) begin
      held_q <= held_q + 1'b1;
    end
  end

  // Each beat goes straight to its place, so the opcode and the padding need no registers.
  for (genvar b = 0; b < Beats; b++) begin : g_beat
    localparam int First = b == 0 ? WaitsAt : b * BeatBits;
    localparam int Bits = (b == Beats - 1 ? CommandBits : (b + 1) * BeatBits) - First;

    always_ff @(posedge clk_i) begin
      if (beat_valid && held_q == $bits(held_q)'(b))
        command_q[First+:Bits] <= beat[First%BeatBits+:Bits];
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_STREAM(body_is_held, body_valid_o, body_ready_i, body_o)
  `DOVELA_NEXT(a_command_waits_for_its_engines, waiting_o && behind != '0, !body_valid_o)
`endif
endmodule
