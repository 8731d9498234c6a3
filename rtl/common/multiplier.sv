// a * b + addend, in the same clock, cut to ResultBits. Every product in the chip comes from here.
// The addend is signed; with an AddendBits of 0, tie it to zero.
//
// It has two forms, which give the same bits. One is the `*` operator, which simulates fast and
// becomes an FPGA's DSP block. The other is a radix-4 Booth multiplier, which has half as many rows
// to add, and so takes far fewer gates than a tool without a datapath generator makes of `*`.
// Synthesis takes that one unless DOVELA_INFER_MULTIPLIERS is defined.
module multiplier #(
    parameter  int ABits      = 9,
    parameter  int BBits      = 9,
    parameter  bit ASigned    = 1'b1,
    parameter  bit BSigned    = 1'b1,
    parameter  int AddendBits = 0,
    parameter  int ResultBits = ABits + BBits,
`ifdef DOVELA_INFER_MULTIPLIERS
    parameter  bit Booth      = 1'b0,
`elsif SYNTHESIS
    parameter  bit Booth      = 1'b1,
`else
    parameter  bit Booth      = 1'b0,
`endif
    localparam int AddendPort = AddendBits > 0 ? AddendBits : 1
) (
    input  logic [     ABits-1:0] a_i,
    input  logic [     BBits-1:0] b_i,
    input  logic [AddendPort-1:0] addend_i,
    output logic [ResultBits-1:0] result_o
);
  // The operands' widths as signed numbers.
  localparam int AWidth = ASigned ? ABits : ABits + 1;
  localparam int BWidth = BSigned ? BBits : BBits + 1;

  if (!Booth) begin : g_operator
    // Synthesis trims the product; at a whole word it is one instruction in simulation.
    localparam int Word = ResultBits > 32 ? 64 : 32;
    assign result_o = ResultBits'(signed'(addend_i)) +
        ResultBits'(Word'(signed'(AWidth'(a_i))) * Word'(signed'(BWidth'(b_i))));
  end else begin : g_booth
    localparam int Rows = BBits / 2 + 1;
    localparam int FirstRow = AddendBits > 0 ? 2 : 1;
    localparam int Terms = FirstRow + Rows;
    // A short product has time to add its rows one after another, and to ripple the last carries.
    // That takes the fewest gates, and is no deeper than a long product's tree and fast adder.
    localparam bit Short = ResultBits <= 24;

    // z where x and y differ, and x elsewhere.
    function automatic logic [ResultBits-1:0] carries(input logic [ResultBits-1:0] x, y, z);
      carries = (x ^ ((x ^ y) & (x ^ z))) << 1;
    endfunction

    function automatic logic [ResultBits-1:0] rippled(input logic [ResultBits-1:0] x, y);
      logic [ResultBits-1:0] carry;
      carry = '0;
      for (int i = 1; i < ResultBits; i++) carry[i] = 1'(carries(x, y, carry) >> i);
      rippled = x ^ y ^ carry;
    endfunction

    // b in base 4, with digits from -1 to 2. Each is held as the digit plus 1.
    wire [2*Rows-1:0] digits = (2 * Rows)'(signed'(BWidth'(b_i))) + {Rows{2'b01}};
    wire [AWidth:0] a = (AWidth + 1)'(signed'(AWidth'(a_i)));
    wire [2*Rows-1:0] inverted;

    // The terms to add, and behind them the sum and the carries of each carry-save adder.
    wire [ResultBits-1:0] terms[3*Terms-4];

    for (genvar r = 0; r < Rows; r++) begin : g_row
      wire [1:0] digit = digits[2*r+:2];
      wire [AWidth:0] plus = {AWidth + 1{digit == 2'd2}}, minus = {AWidth + 1{digit == 2'd0}};
      wire [AWidth:0] row = digit == 2'd3 ? a << 1 : (a & plus) | (~a & minus);
      // No sign is extended. Inverting it adds 2**AWidth to the row, and the ones above the rows,
      // with one more at bit AWidth, take all of that away again.
      localparam logic [ResultBits-1:0] Ones = r == Rows - 1 ? '1 : 1;
      assign terms[FirstRow+r] = ResultBits'({Ones, !row[AWidth], row[AWidth-1:0]}) << (2 * r);
      assign inverted[2*r+:2]  = {1'b0, minus[0]};
    end

    // A row for -1 is only inverted, so it still lacks 1.
    assign terms[0] = ResultBits'(inverted) + (ResultBits'(1) << AWidth);
    if (AddendBits > 0) begin : g_addend
      assign terms[1] = ResultBits'(signed'(addend_i));
    end else begin : g_no_addend
      logic unused;
      assign unused = addend_i;
    end

    for (genvar s = 0; s < Terms - 2; s++) begin : g_carry_save
      localparam int Before = s > 0 ? Terms + 2 * s - 2 : 0;
      localparam int X = Short ? s + 2 : 3 * s;
      localparam int Y = Short ? Before + 1 : 3 * s + 1;
      localparam int Z = Short ? Before : 3 * s + 2;
      assign terms[Terms+2*s]   = terms[X] ^ terms[Y] ^ terms[Z];
      assign terms[Terms+2*s+1] = carries(terms[X], terms[Y], terms[Z]);
    end

    if (Short) begin : g_ripple
      assign result_o = rippled(terms[3*Terms-6], terms[3*Terms-5]);
    end else begin : g_look_ahead
      assign result_o = terms[3*Terms-6] + terms[3*Terms-5];
    end
  end
endmodule
