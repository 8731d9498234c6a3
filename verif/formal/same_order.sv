// Asserts that what comes out is what went in, in order, with at most Capacity items between.
// It follows one item, which the solver picks; so the claim holds of every item.
module same_order #(
    parameter  int Width     = 2,
    parameter  int Capacity  = 2,
    localparam int CountBits = $clog2(Capacity + 2)
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic                 pick_i,
    input  logic                 push_i,
    input  logic [    Width-1:0] pushed_i,
    input  logic                 pop_i,
    input  logic [    Width-1:0] popped_i,
    output logic [CountBits-1:0] count_o,
    output logic                 compared_o
);
  // The picked item's place in line, from 1; 0 while none is followed.
  logic [CountBits-1:0] place_q, count;
  logic [Width-1:0] picked_q;

  assign count = count_o + CountBits'(push_i) - CountBits'(pop_i);
  assign compared_o = rst_ni && pop_i && place_q == 1;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      count_o <= '0;
      place_q <= '0;
    end else begin
      count_o <= count;
      if (place_q != '0) begin
        place_q <= place_q - CountBits'(pop_i);
      end else if (push_i && pick_i) begin
        place_q  <= count;
        picked_q <= pushed_i;
      end
    end
  end

  always_comb begin
    if (rst_ni) begin
      nothing_invented : assert (!pop_i || count_o != '0);
      within_capacity : assert (count_o <= CountBits'(Capacity));
      same_item : assert (!compared_o || popped_i == picked_q);
    end
  end
endmodule
