// Reads one group a step from the next bits of each column: its values, its width field, and how
// far each column moves on.
module format_reader
  import stream_format_pkg::*;
(
    input  logic                clk_i,
    input  logic                rst_ni,
    input  logic                step_i,
    input  place_t              place_i,
    input  window_t             window_i [Lanes],
    input  logic    [Lanes-1:0] lagging_i,
    output logic    [      3:0] field_o,
    output group_t              values_o,
    output logic    [      3:0] length_o [Lanes]
);
  logic [3:0] carried;
  logic widths;

  assign widths = place_i.format.widths;

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    symbol_t symbol;

    assign symbol = parsed(place_i.format.code, field_o[2:0], 10'(window_i[c] >> widths));
    assign carried[c] = window_i[c][0];
    assign values_o[c] = symbol.value;
    assign length_o[c] = 4'(widths) + (lagging_i[c] ? symbol.longest : symbol.length);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || (step_i && place_i.last)) field_o <= 4'(dovela_pkg::FullWidthField);
    else if (step_i && widths) field_o <= carried;
  end
endmodule
