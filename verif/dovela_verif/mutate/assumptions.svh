// Takes the place of rtl/common/dovela_assertions.svh in a proof that a mutant is equivalent.
// Each rule tells an instance of `mutant_rule` in which clocks it is broken.
`ifndef DOVELA_ASSERTIONS_SVH
`define DOVELA_ASSERTIONS_SVH

`define DOVELA_REQUIRE(rule, holds)
`define DOVELA_LEFT_OUT(rule, when, holds, data = 0)

// A module with such a rule may have no reset, so there is no telling when it starts to hold.
`define DOVELA_ALWAYS(rule, when, holds)

`define DOVELA_ASSERT(rule, when, holds) \
  if (1) begin : rule \
    bit was_reset = 1'b0; \
    always @(posedge clk_i) if (!rst_ni) was_reset <= 1'b1; \
    mutant_rule u_mutant_rule (rst_ni && was_reset && (when) && !(holds)); \
  end

`define DOVELA_NEXT(rule, when, holds) \
  if (1) begin : rule \
    bit was_reset = 1'b0, due = 1'b0; \
    always @(posedge clk_i) {was_reset, due} <= !rst_ni ? 2'b10 : {was_reset, was_reset && (when)}; \
    mutant_rule u_mutant_rule (rst_ni && due && !(holds)); \
  end

`define DOVELA_STABLE(rule, when, value) \
  if (1) begin : rule \
    logic [$bits(value)-1:0] held; \
    always @(posedge clk_i) held <= (value); \
    `DOVELA_NEXT(kept, when, (value) == held) \
  end

`define DOVELA_STREAM(rule, valid, ready, data) \
  `DOVELA_STABLE(rule, (valid) && !(ready), {valid, data})

`define DOVELA_ONE_HOT0(bits) (((bits) & ((bits) - 1'b1)) == '0)
`define DOVELA_ONE_HOT(bits) ((bits) != '0 && `DOVELA_ONE_HOT0(bits))

`endif
