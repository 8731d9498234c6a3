// Both forms of `multiplier`, side by side on one stream.
module multiplier_harness #(
    parameter int ABits      = 9,
    parameter int BBits      = 9,
    parameter int ASigned    = 1,
    parameter int BSigned    = 1,
    parameter int AddendBits = 0,
    parameter int ResultBits = 18,

    localparam int AddendPort = AddendBits > 0 ? AddendBits : 1
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                  in_valid_i,
    output logic                  in_ready_o,
    input  logic [     ABits-1:0] in_a_i,
    input  logic [     BBits-1:0] in_b_i,
    input  logic [AddendPort-1:0] in_addend_i,

    output logic                  out_valid_o,
    input  logic                  out_ready_i,
    output logic [ResultBits-1:0] out_operator_o,
    output logic [ResultBits-1:0] out_booth_o
);
  wire [ResultBits-1:0] results[2];

  for (genvar booth = 0; booth < 2; booth++) begin : g_form
    multiplier #(
        .ABits     (ABits),
        .BBits     (BBits),
        .ASigned   (ASigned != 0),
        .BSigned   (BSigned != 0),
        .AddendBits(AddendBits),
        .ResultBits(ResultBits),
        .Booth     (booth != 0)
    ) u_multiplier (
        .a_i     (in_a_i),
        .b_i     (in_b_i),
        .addend_i(in_addend_i),
        .result_o(results[booth])
    );
  end

  assign in_ready_o = !out_valid_o || out_ready_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) out_valid_o <= 1'b0;
    else if (in_ready_o) out_valid_o <= in_valid_i;
    if (in_ready_o) {out_operator_o, out_booth_o} <= {results[0], results[1]};
  end
endmodule
