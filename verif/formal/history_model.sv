// What a group's differences are from, by a plain record of the block's last groups. It asserts
// that a group_history shows the same, with the invariant over that module's registers.
module history_model
  import stream_format_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         step_i,
    input  logic         last_i,
    input  group_t       group_i,
    input  place_t       place_i,               // of the latest step's group
    output group_t       earlier_o,
    // The registers of the group_history.
    input  group_t       earlier_i,
    input  group_t       previous_i,
    input  group_t       stored_i,
    input  logic   [7:0] top_byte_i,
    input  logic   [5:0] count_i,
    input  logic         known_i,
    input  group_t       ram_i     [MaxPeriod]
);
  group_t past_q[1:MaxPeriod+1], back, further;
  logic [3:0] seen_q;
  logic [5:0] period;

  function automatic group_t ago(input logic [5:0] groups);
    ago = {Lanes{place_i.format.zero_point}};
    for (int k = 1; k <= MaxPeriod + 1; k++) begin
      if (period != 0 && groups == k && seen_q >= k) ago = past_q[k];
    end
  endfunction

  assign period = place_i.format.period;
  assign back = ago(period);
  assign further = ago(period + 1'b1);
  assign earlier_o = place_i.format.slanted ? {back[Lanes-2:0], further[Lanes-1]} : back;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || (step_i && last_i)) seen_q <= '0;
    else if (step_i && seen_q <= MaxPeriod) seen_q <= seen_q + 1'b1;
    if (step_i) begin
      past_q[1] <= group_i;
      for (int k = 1; k <= MaxPeriod; k++) past_q[k+1] <= past_q[k];
    end
  end

  always_comb begin
    if (rst_ni) begin
      counted : assert ((seen_q == 0) == place_i.last && (seen_q > MaxPeriod || count_i == seen_q));
      known : assert (known_i == (period != 0 && seen_q != 0 && seen_q >= period));
      same_earlier : assert (!known_i || earlier_i == earlier_o);
      previous_kept : assert (seen_q == 0 || previous_i == past_q[1]);
      top_byte_kept : assert (!known_i || top_byte_i == back[Lanes-1]);
      read_ahead : assert (period < 3 || seen_q < period - 1'b1 || stored_i == ago(period - 1'b1));
    end
  end

  for (genvar k = 1; k <= MaxPeriod; k++) begin : g_past
    always_comb begin
      if (rst_ni && seen_q >= k) in_ram : assert (ram_i[(count_i-6'(k))%MaxPeriod] == past_q[k]);
    end
  end
endmodule
