// One bank of the sparse tile's accumulators. It adds a product a clock, to any address.
// total_o is the new total a clock after valid_i, and holds after a product of 0.
// An accumulator counts as 0 after a reset, and after an access with clear_i.
module accumulator_bank #(
    parameter  int Depth    = 8,
    parameter  int SumBits  = 28,
    localparam int AddrBits = $clog2(Depth)
) (
    input  logic                clk_i,
    input  logic                rst_ni,
    input  logic                valid_i,
    input  logic                clear_i,
    input  logic [AddrBits-1:0] addr_i,
    input  logic [        15:0] product_i,
    output logic [ SumBits-1:0] total_o
);
  logic [Depth-1:0] used_q;
  logic [AddrBits-1:0] addr_q;
  logic [15:0] product_q;
  logic [SumBits-1:0] stored, written_q, old_total;
  logic adding_q, follows, follows_q, was_used_q;

  assign follows   = adding_q && addr_q == addr_i;
  assign old_total = follows_q ? written_q : stored;
  assign total_o   = (old_total & {SumBits{was_used_q}}) + SumBits'($signed(product_q));

  always_ff @(posedge clk_i) begin
    adding_q <= rst_ni && valid_i;
    if (!rst_ni) used_q <= '0;
    else if (valid_i) used_q[addr_i] <= !clear_i;
    if (valid_i) begin
      addr_q <= addr_i;
      product_q <= product_i;
      follows_q <= follows;
      was_used_q <= used_q[addr_i];
    end
    if (adding_q) written_q <= total_o;
  end

  ram #(
      .Width(SumBits),
      .Depth(Depth)
  ) u_totals (
      .clk_i,
      .write_i     (adding_q),
      .write_addr_i(addr_q),
      .write_data_i(total_o),
      .read_i      (valid_i && !follows),
      .read_addr_i (addr_i),
      .read_data_o (stored)
  );
endmodule
