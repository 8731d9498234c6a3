// Counts out the groups of each block, and gives the place of the next.
module block_source
  import stream_format_pkg::*;
(
    input  logic                       clk_i,
    input  logic                       rst_ni,
    input  logic                       open_i,
    input  dovela_pkg::format_t        format_i,
    input  logic                [19:0] groups_i,
    input  logic                       step_i,
    output logic                       open_o,
    output logic                [19:0] left_o,
    output place_t                     place_o
);
  dovela_pkg::format_t format_q;
  logic [5:0] number_q;
  logic first_q;

  assign place_o = {format_q, number_q, first_q, !open_o || left_o == 1};

  always_ff @(posedge clk_i) begin
    if (step_i) {open_o, left_o} <= {!place_o.last, left_o - 1'b1};
    if (step_i) {number_q, first_q} <= {number_after(place_o), 1'b0};
    if (open_i) {open_o, left_o, format_q} <= {1'b1, groups_i, format_i};
    if (open_i) {number_q, first_q} <= {6'd0, 1'b1};
    if (!rst_ni) open_o <= 1'b0;
  end

  always_comb begin
    period_fits : assume (format_i.period <= MaxPeriod);
    if (rst_ni) begin
      one_block_at_a_time : assert (!open_i || !open_o);
      open_period_fits : assert (!open_o || format_q.period <= MaxPeriod);
    end
  end
endmodule
