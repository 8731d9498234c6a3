// Asserts the rules of an AXI address channel: a request stays unchanged until it is taken, none
// is made just after a reset, and a burst of whole beats does not cross 4 KiB.
module axi_address_rules #(
    parameter int BeatBytes = 8
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        valid_i,
    input logic        ready_i,
    input logic [31:0] addr_i,
    input logic [ 7:0] len_i
);
  logic held, was_reset_q;
  int burst_end;

  assign burst_end = addr_i[11:0] + (len_i + 1) * BeatBytes;

  stream_rule #(
      .Width(40)
  ) u_rule (
      .clk_i,
      .rst_ni,
      .valid_i,
      .ready_i,
      .data_i({addr_i, len_i}),
      .held_o(held)
  );

  always_ff @(posedge clk_i) was_reset_q <= !rst_ni;

  always_comb begin
    if (rst_ni) begin
      request_held : assert (held);
      quiet_after_reset : assert (!was_reset_q || !valid_i);
      aligned : assert (!valid_i || addr_i % BeatBytes == 0);
      within_4_kib : assert (!valid_i || burst_end <= 4096);
      ends_at_the_boundary : cover (valid_i && ready_i && len_i > 1 && burst_end == 4096);
    end
  end
endmodule
