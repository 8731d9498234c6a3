// Deals lanes to columns, or columns back to lanes, so that no column keeps a busy channel.
// Lane l meets column l ^ turn, and the turn follows from the group's number alone. Nothing moves
// beyond its run of DealtColumns, so the network does not deepen as Lanes grows. One clock.
module column_dealer #(
    parameter int Lanes = 16
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic               step_i,
    input  logic               last_i,
    input  logic               deal_i,   // low: every value stays in its column
    input  logic [8*Lanes-1:0] group_i,
    output logic [8*Lanes-1:0] group_o
);
  localparam int CountBits = $clog2(dovela_pkg::DealtColumns);
  localparam int Stages = Lanes < dovela_pkg::DealtColumns ? $clog2(Lanes) : CountBits;

  logic [CountBits+Stages-1:0] count_q;
  logic [Stages-1:0] turn;

  // The turn slips by one each lap, or it would keep step with the channels.
  assign turn = deal_i ? count_q[0+:Stages] + count_q[CountBits+:Stages] : '0;

  // Each stage swaps neighbouring runs of 2**s lanes, or does not.
  for (genvar s = 0; s < Stages; s++) begin : g_stage
    localparam int RunBits = 8 << s;
    localparam logic [8*Lanes-1:0] Lower = {(Lanes >> (s + 1)) {{RunBits{1'b0}}, {RunBits{1'b1}}}};
    logic [8*Lanes-1:0] group, dealt;

    if (s == 0) begin : g_first
      assign group = group_i;
    end else begin : g_later
      assign group = g_stage[s-1].dealt;
    end
    assign dealt = turn[s] ? ((group & Lower) << RunBits) | ((group >> RunBits) & Lower) : group;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) count_q <= '0;
    else if (step_i) count_q <= last_i ? '0 : count_q + 1'b1;
    if (step_i) group_o <= g_stage[Stages-1].dealt;
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_REQUIRE(lanes_are_a_power_of_two_from_two, $countones(Lanes) == 1 && Lanes >= 2)
`endif
endmodule
