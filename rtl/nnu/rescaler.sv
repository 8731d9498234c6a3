// clamp(round((source + bias) * multiplier / 2**shift) + zero_point), a value every clock.
//
// The digit in a name is the activation unit's stage at which the signal holds its value.
// The multiplier is four 17 x 17 parts, which take 32 x 33 bits, or 48 x 16 if the multiplier is
// that short.
//
// The bits that the shift drops decide whether to add 1. Double rounding first drops some bits half
// up, and then the rest half away; half-away is the same with no bits in the first. It looks at the
// bits from the first rounding's half to just below the second's. A positive product goes up from
// a half, or if those are all ones. A negative one goes up from a half, unless they are all zeros.
module rescaler
  import nnu_pkg::*;
(
    input  logic             clk_i,
    input  logic      [ 8:2] valid_i,
    input  logic      [47:0] source2_i,
    input  logic      [47:0] bias2_i,
    input  logic      [32:0] multiplier2_i,
    input  logic      [ 5:0] shift2_i,
    input  logic      [31:0] zero_point2_i,
    input  rounding_t        rounding_i,
    output logic      [31:0] result9_o
);
  // Each operand's low 16 bits, its middle, and the part that the fourth multiplier takes.
  logic [15:0] sum_low3_q, sum_high3_q, factor_low3_q;
  logic [16:0] sum_middle3_q, factor_middle3_q, factor_high3_q;
  logic [31:0] low3, high3, low4_q, high4_q;
  logic [32:0] left3, right3, left4_q, right4_q;
  logic [63:0] product5_q;
  logic [5:0] shift3_q, shift4_q, shift5_q;
  logic [31:0] zero_point3_q, zero_point4_q, zero_point5_q, zero_point6_q, total8_q;
  logic [33:0] total7_q;
  logic twice5_q, twice6_q, overflow7_q, negative7_q, under8_q, over8_q;

  typedef struct packed {
    logic overflow;  // the quotient does not fit `whole`, which still has its sign
    logic [32:0] whole;
    logic half;
    logic any_below;  // of the bits below the half, some are ones
    logic all_below;
  } quotient_t;

  quotient_t quotient6_q;

  // Long steps come first, and each sums up the bits that it drops at either end. The value has one
  // bit after its point.
  function automatic quotient_t divided(input logic signed [63:0] value, input logic half,
                                        input logic [5:0] shift);
    logic [63:0] differs, dropped;
    logic overflow, any_below, all_below, negative;
    {overflow, any_below, all_below, negative} = {3'b001, value[63]};
    for (int s = 5; s >= 0; s--) begin
      dropped = ~({64{1'b1}} << (1 << s));
      differs = value ^ {64{negative}};
      if (shift[s]) begin
        any_below |= half || (value & (dropped >> 1)) != '0;
        all_below &= half && (~value & (dropped >> 1)) == '0;
        half  = value[(1<<s)-1];
        value = value >>> (1 << s);
      end else begin
        overflow |= ((differs >> (31 + (1 << s))) & dropped) != '0;
      end
    end
    divided = {overflow, negative, value[31:0], half, any_below, all_below};
  endfunction

  function automatic logic below(input logic signed [16:0] a, input logic signed [16:0] b);
    below = a < b;
  endfunction

  multiplier #(
      .ABits  (16),
      .BBits  (16),
      .ASigned(1'b0),
      .BSigned(1'b0)
  ) u_low (
      .a_i     (sum_low3_q),
      .b_i     (factor_low3_q),
      .addend_i(1'b0),
      .result_o(low3)
  );

  multiplier #(
      .ABits  (16),
      .BBits  (17),
      .ASigned(1'b0)
  ) u_left (
      .a_i     (factor_low3_q),
      .b_i     (sum_middle3_q),
      .addend_i(1'b0),
      .result_o(left3)
  );

  multiplier #(
      .ABits  (16),
      .BBits  (17),
      .ASigned(1'b0)
  ) u_right (
      .a_i     (sum_low3_q),
      .b_i     (factor_middle3_q),
      .addend_i(1'b0),
      .result_o(right3)
  );

  multiplier #(
      .ABits(16),
      .BBits(17),
      .ResultBits(32)
  ) u_high (
      .a_i     (sum_high3_q),
      .b_i     (factor_high3_q),
      .addend_i(1'b0),
      .result_o(high3)
  );

  always_ff @(posedge clk_i) begin
    if (valid_i[8]) result9_o <= under8_q ? rounding_i.low8 : over8_q ? rounding_i.high8 : total8_q;
    if (valid_i[7]) begin : compare
      // A total with more bits than the bounds lies beyond the one on its own side.
      logic [16:0] upper;
      upper = total7_q[32:16] ^ {17{total7_q[33]}};
      if (overflow7_q) {under8_q, over8_q} <= {negative7_q, !negative7_q};
      else if (rounding_i.clamp7 ? upper != '0 : upper[16:15] != '0)
        {under8_q, over8_q} <= {total7_q[33], !total7_q[33]};
      else begin
        under8_q <= rounding_i.clamp7 && below(total7_q[16:0], rounding_i.low7);
        over8_q  <= rounding_i.clamp7 && below(rounding_i.high7, total7_q[16:0]);
      end
      total8_q <= total7_q[31:0];
    end
    if (valid_i[6]) begin : round
      logic negative, up;
      negative = quotient6_q.whole[32];
      if (twice6_q && negative) up = quotient6_q.half && quotient6_q.any_below;
      else if (twice6_q) up = quotient6_q.half || quotient6_q.all_below;
      else if (rounding_i.even6)
        up = quotient6_q.half && (quotient6_q.any_below || quotient6_q.whole[0]);
      else up = quotient6_q.half && !rounding_i.floor6;
      total7_q <= 34'(signed'(quotient6_q.whole)) + 34'(signed'(zero_point6_q)) + 34'(up);
      {overflow7_q, negative7_q} <= {quotient6_q.overflow, negative};
    end
    if (valid_i[5]) begin : divide
      // Bits below the first rounding's half must not count, so they become what decides nothing.
      logic [30:0] ignored, low;
      ignored = twice5_q ? rounding_i.first_mask5 : '0;
      low = product5_q[63] ? {product5_q[29:0], 1'b0} & ~ignored : {product5_q[29:0], 1'b0} | ignored;
      quotient6_q <= divided({product5_q[63:30], low[30:1]}, low[0], shift5_q);
      twice6_q <= twice5_q;
      zero_point6_q <= zero_point5_q;
    end
    if (valid_i[4]) begin
      product5_q <= {
        {high4_q, low4_q[31:16]} + 48'(signed'(left4_q)) + 48'(signed'(right4_q)), low4_q[15:0]
      };
      twice5_q <= shift4_q > rounding_i.first4;
      shift5_q <= shift4_q;
      zero_point5_q <= zero_point4_q;
    end
    if (valid_i[3]) begin
      low4_q <= low3;
      high4_q <= high3;
      left4_q <= left3;
      right4_q <= right3;
      shift4_q <= shift3_q;
      zero_point4_q <= zero_point3_q;
    end
    if (valid_i[2]) begin : split
      logic [47:0] sum;
      sum = source2_i + bias2_i;
      sum_low3_q <= sum[15:0];
      {factor_middle3_q, factor_low3_q} <= multiplier2_i;
      if (multiplier2_i[32:16] == '0) begin
        {sum_high3_q, sum_middle3_q} <= {sum[47:32], 1'b0, sum[31:16]};
        factor_high3_q <= multiplier2_i[16:0];
      end else begin
        {sum_high3_q, sum_middle3_q} <= {sum[31:16], sum[31], sum[31:16]};
        factor_high3_q <= multiplier2_i[32:16];
      end
      shift3_q <= shift2_i;
      zero_point3_q <= zero_point2_i;
    end
  end
endmodule
