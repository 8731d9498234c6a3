// stream_fifo, or skid_buffer if Depth is 0, loses, repeats and reorders nothing.
module queue_proof #(
    parameter int Width = 2,
    parameter int Depth = 4
) (
    input logic             clk_i,
    input logic             reset_i,
    input logic             pick_i,
    input logic             in_valid_i,
    input logic [Width-1:0] in_data_i,
    input logic             out_ready_i
);
  localparam int Capacity = Depth == 0 ? 2 : Depth + 1;

  logic rst_ni, in_ready_o, out_valid_o, held, compared, unseen_q, was_full_q;
  logic [Width-1:0] out_data_o;
  logic [$clog2(Capacity+2)-1:0] count;

  first_reset u_reset (
      .clk_i,
      .reset_i,
      .rst_no(rst_ni)
  );

  if (Depth == 0) begin : g_skid
    skid_buffer #(.Width(Width)) u_dut (.*);
  end else begin : g_fifo
    stream_fifo #(
        .Width(Width),
        .Depth(Depth)
    ) u_dut (
        .*
    );
  end

  same_order #(
      .Width   (Width),
      .Capacity(Capacity)
  ) u_order (
      .clk_i,
      .rst_ni,
      .pick_i,
      .push_i    (in_valid_i && in_ready_o),
      .pushed_i  (in_data_i),
      .pop_i     (out_valid_o && out_ready_i),
      .popped_i  (out_data_o),
      .count_o   (count),
      .compared_o(compared)
  );

  stream_rule #(
      .Width(Width)
  ) u_rule (
      .clk_i,
      .rst_ni,
      .valid_i(out_valid_o),
      .ready_i(out_ready_i),
      .data_i (out_data_o),
      .held_o (held)
  );

  always_ff @(posedge clk_i) begin
    unseen_q   <= rst_ni && count != '0 && !out_valid_o;
    was_full_q <= rst_ni && (was_full_q || count == Capacity);
  end

  always_comb begin
    if (rst_ni) begin
      output_held : assert (held);
      offered_in_two_clocks : assert (!unseen_q || out_valid_o);
      ready_unless_full : assert (in_ready_o || count == Capacity);
      fills_and_drains : cover (was_full_q && compared && count == 1);
    end
  end
endmodule
