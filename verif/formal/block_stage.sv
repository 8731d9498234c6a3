// Shadows one pipeline stage with a note about its group. A chain of these asserts that no group
// is lost or repeated. An empty stage keeps the place of the last group that passed.
module block_stage
  import stream_format_pkg::*;
#(
    parameter type note_t = logic
) (
    input  logic   clk_i,
    input  logic   rst_ni,
    input  logic   full_i,   // of the stage before, as are place_i and note_i
    input  place_t place_i,
    input  note_t  note_i,
    input  logic   push_i,
    input  logic   pop_i,
    output logic   full_o,
    output place_t place_o,
    output note_t  note_o
);
  always_ff @(posedge clk_i) begin
    full_o <= rst_ni && (push_i || (full_o && !pop_i));
    if (push_i) {place_o, note_o} <= {place_i, note_i};
    if (!rst_ni) place_o.last <= 1'b1;
  end

  always_comb begin
    if (rst_ni) begin
      nothing_invented : assert (!push_i || full_i);
      nothing_overwritten : assert (!push_i || !full_o || pop_i);
      if (full_i) begin
        follows_on :
        assert (place_i.first == place_o.last && place_i.number == number_after(place_o));
      end else begin
        caught_up :
        assert (place_i.last == place_o.last && number_after(place_i) == number_after(place_o));
      end
      one_format_a_block : assert (place_o.last || place_i.format == place_o.format);
      period_fits : assert ((!full_o && place_o.last) || place_o.format.period <= MaxPeriod);
    end
  end
endmodule
