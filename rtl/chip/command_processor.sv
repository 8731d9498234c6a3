// Reads the program, checks that it was built for this chip, and deals its commands to the queues
// at a beat a clock. Queue q takes opcode OpcodeArray + q. After END it waits until the engines
// have finished all that they were dealt.
module command_processor
  import dovela_pkg::*;
#(
    parameter int BeatBytes = 16,
    parameter int Signature = 0
) (
    input  logic                       clk_i,
    input  logic                       rst_ni,
    // It asks for the opening beats, and then for the rest.
    output logic                       span_valid_o,
    input  logic                       span_ready_i,
    output logic   [BeatCountBits-1:0] span_beats_o,
    input  logic                       beat_valid_i,
    output logic                       beat_ready_o,
    // The low end of the beat, which says what the rest is.
    input  begin_t                     beat_head_i,
    input  logic                       beat_last_i,
    output logic   [              4:0] queue_valid_o,
    input  logic   [              4:0] queue_ready_i,
    // A pulse for each command that the array, the NNU or the DMA engine finishes.
    input  logic   [              2:0] done_i,
    output logic   [   3*WaitBits-1:0] finished_o,
    output logic                       end_o,
    output logic                       bad_command_o,
    output logic                       wrong_hardware_o
);
  function automatic logic [3:0] beats_after_first(input int body_bits);
    beats_after_first = 4'((HeaderBits + body_bits - 1) / (8 * BeatBytes));
  endfunction

  localparam logic [19:0] Lengths = {
    beats_after_first(BlockBits),
    beats_after_first(ArrayWeightsBits),
    beats_after_first(DmaJobBits),
    beats_after_first(NnuJobBits),
    beats_after_first(ArrayJobBits)
  };

  typedef enum logic [1:0] {
    Opening,
    Deciding,
    Dealing,
    Ending
  } state_e;

  state_e state_q;
  logic [7:0] index;
  logic is_end, legal;
  logic [4:0] queue_q;
  logic [3:0] left_q;
  logic [2:0] settled;
  logic opened_q, take, genuine;

  assign index = beat_head_i.opcode - OpcodeArray;
  assign is_end = beat_head_i.opcode == OpcodeEnd;
  assign legal = is_end || index < 8'd5;
  assign genuine = beat_head_i.opcode == OpcodeBegin;
  assign queue_valid_o = (state_q == Dealing && beat_valid_i) ? queue_q : '0;
  assign beat_ready_o = state_q == Opening || (state_q == Dealing && (queue_q & queue_ready_i) != '0);
  assign take = beat_valid_i && beat_ready_o;

  // FSM coverage finds a machine only in this form, with a reset that is active high.
  logic reset;
  assign reset = !rst_ni;
  always_ff @(posedge clk_i) begin
    if (reset) state_q <= Opening;
    else begin
      case (state_q)
        Opening:  state_q <= state_e'(beat_valid_i ? Deciding : Opening);
        Deciding: if (beat_valid_i && legal) state_q <= state_e'(is_end ? Ending : Dealing);
        Dealing:  state_q <= state_e'((take && left_q == '0) ? Deciding : Dealing);
        Ending:   state_q <= Ending;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    bad_command_o <= 1'b0;
    wrong_hardware_o <= 1'b0;
    end_o <= rst_ni && state_q == Ending && settled == '1;
    if (!rst_ni) begin
      opened_q <= 1'b0;
      span_valid_o <= 1'b1;
      span_beats_o <= BeatCountBits'(OpeningBeats);
    end else begin
      if (span_ready_i) span_valid_o <= 1'b0;
      if (take && beat_last_i) begin
        // The opening beats end once; the second end is the program's, before any END.
        opened_q <= 1'b1;
        bad_command_o <= opened_q;
      end
      if (beat_valid_i && state_q == Opening) begin
        span_beats_o <= beat_head_i.beats - BeatCountBits'(OpeningBeats);
        if (genuine && beat_head_i.signature != 32'(Signature)) wrong_hardware_o <= 1'b1;
        else if (genuine && beat_head_i.beats > BeatCountBits'(OpeningBeats)) span_valid_o <= 1'b1;
        else bad_command_o <= 1'b1;
      end else if (beat_valid_i && state_q == Deciding) begin
        queue_q <= 5'b1 << index[2:0];
        left_q  <= 4'(Lengths >> {index[2:0], 2'b00});
        if (!legal) bad_command_o <= 1'b1;
      end else if (take) begin
        left_q <= left_q - 1'b1;
      end
    end
  end

  for (genvar e = 0; e < 3; e++) begin : g_engine
    logic [WaitBits-1:0] dealt_q, finished_q;

    assign finished_o[e*WaitBits+:WaitBits] = finished_q;
    assign settled[e] = dealt_q == finished_q;

    always_ff @(posedge clk_i) begin
      if (!rst_ni) begin
        dealt_q <= '0;
        finished_q <= '0;
      end else begin
        if (queue_valid_o[e] && queue_ready_i[e] && left_q == '0) dealt_q <= dealt_q + 1'b1;
        if (done_i[e]) finished_q <= finished_q + 1'b1;
      end
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  // verilog_format: off
  `DOVELA_REQUIRE(the_opening_is_whole_bursts, OpeningBeats % BurstBeats == 0)
  `DOVELA_STREAM(span_is_held, span_valid_o, span_ready_i, span_beats_o)
  `DOVELA_ASSERT(a_beat_has_one_queue, state_q == Dealing, `DOVELA_ONE_HOT(queue_q))
  `DOVELA_ASSERT(a_finished_command_was_dealt, done_i != '0, (done_i & settled) == '0)
  `DOVELA_ASSERT(the_end_waits_for_the_engines, end_o, settled == '1)
`endif
endmodule
