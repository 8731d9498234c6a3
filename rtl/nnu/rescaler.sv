// clamp(round((source + bias) * multiplier / 2**shift) + zero_point), a value every clock.
//
// The digit in a name is the activation unit's stage at which the signal holds its value.
// The multiplier is four 17 x 17 parts, which take 32 x 33 bits, or 48 x 16 if the multiplier is
// that short. Every rounding is half up after an adjustment: moving the product away from zero
// gives half-away and double rounding, and a test for ties gives half-even.
module rescaler (
    input  logic        clk_i,
    input  logic [ 8:2] valid_i,
    input  logic [47:0] source2_i,
    input  logic [47:0] bias2_i,
    input  logic [32:0] multiplier2_i,
    input  logic [ 5:0] shift2_i,
    input  logic [31:0] zero_point2_i,
    // Bits that a first rounding drops, or 63 if there is none. A longer shift adds `up` to a
    // positive product, and `down`, which is negative, to a negative one.
    input  logic [ 5:0] first3_i,
    input  logic [30:0] up4_i,
    input  logic [30:0] down4_i,
    input  logic        floor7_i,
    input  logic        even7_i,
    input  logic [31:0] low8_i,
    input  logic [31:0] high8_i,
    output logic [31:0] result9_o
);
  logic [47:0] sum3_q;
  logic [32:0] multiplier3_q;
  logic long3_q, negative4_q, nudged4_q, half7_q, inexact7_q, overflow8_q, negative8_q;
  logic [5:0] shift3_q, shift4_q, shift5_q, shift6_q, half_bit6_q;
  logic [31:0] zero_point3_q, zero_point4_q, zero_point5_q, zero_point6_q, zero_point7_q;
  logic [31:0] low4_q, high4_q;
  logic [33:0] left4_q, right4_q;
  logic [34:0] middle5_q, total8_q;
  logic [63:0] outer5_q, product6_q, below_half6_q, whole7_q;

  function automatic logic [33:0] times(input logic signed [16:0] a, input logic signed [16:0] b);
    times = 34'(a) * 34'(b);
  endfunction

  function automatic logic below(input logic signed [34:0] a, input logic signed [34:0] b);
    below = a < b;
  endfunction

  always_ff @(posedge clk_i) begin
    if (valid_i[8]) begin
      if (overflow8_q ? negative8_q : below(total8_q, 35'(signed'(low8_i)))) result9_o <= low8_i;
      else if (overflow8_q || below(35'(signed'(high8_i)), total8_q)) result9_o <= high8_i;
      else result9_o <= total8_q[31:0];
    end
    if (valid_i[7]) begin
      total8_q <= whole7_q[34:0] + 35'(signed'(zero_point7_q)) +
          35'(half7_q && !floor7_i && (!even7_i || inexact7_q || whole7_q[0]));
      overflow8_q <= whole7_q[63:33] != '0 && whole7_q[63:33] != '1;
      negative8_q <= whole7_q[63];
    end
    if (valid_i[6]) begin
      whole7_q <= signed'(product6_q) >>> shift6_q;
      half7_q <= product6_q[half_bit6_q] && shift6_q != '0;
      inexact7_q <= (product6_q & below_half6_q) != '0;
      zero_point7_q <= zero_point6_q;
    end
    if (valid_i[5]) begin
      product6_q <= outer5_q + {48'(signed'(middle5_q)), 16'd0};
      shift6_q <= shift5_q;
      half_bit6_q <= shift5_q - 1'b1;
      below_half6_q <= ~({64{1'b1}} << shift5_q) >> 1;
      zero_point6_q <= zero_point5_q;
    end
    if (valid_i[4]) begin
      middle5_q <= 35'(signed'(left4_q)) + 35'(signed'(right4_q));
      outer5_q <= {high4_q, low4_q} +
          (!nudged4_q ? '0 : {{33{negative4_q}}, negative4_q ? down4_i : up4_i});
      shift5_q <= shift4_q;
      zero_point5_q <= zero_point4_q;
    end
    if (valid_i[3]) begin
      low4_q <= 32'(sum3_q[15:0]) * 32'(multiplier3_q[15:0]);
      left4_q <= times({sum3_q[31] && !long3_q, sum3_q[31:16]}, {1'b0, multiplier3_q[15:0]});
      right4_q <= times({1'b0, sum3_q[15:0]}, multiplier3_q[32:16]);
      high4_q <= 32'(times(
          long3_q ? {sum3_q[47], sum3_q[47:32]} : {sum3_q[31], sum3_q[31:16]},
          long3_q ? {1'b0, multiplier3_q[15:0]} : multiplier3_q[32:16]
      ));
      negative4_q <= long3_q ? sum3_q[47] : sum3_q[31] ^ multiplier3_q[32];
      nudged4_q <= shift3_q > first3_i;
      shift4_q <= shift3_q;
      zero_point4_q <= zero_point3_q;
    end
    if (valid_i[2]) begin
      sum3_q <= source2_i + bias2_i;
      multiplier3_q <= multiplier2_i;
      long3_q <= multiplier2_i[32:16] == '0;
      shift3_q <= shift2_i;
      zero_point3_q <= zero_point2_i;
    end
  end
endmodule
