// Keeps width fields apart from the data. With SameWidth each group has one bit that says "as
// before", and a field only if not. Widths are written in order, and read in order from any place:
// a width comes two steps after it is asked for.
module width_store #(
    parameter  int WidthBits = 3,
    parameter  int Groups    = 256,
    parameter  bit SameWidth = 1'b0,
    localparam int AddrBits  = $clog2(Groups)
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic                 write_i,
    input  logic [ AddrBits-1:0] write_group_i,
    input  logic [WidthBits-1:0] write_width_i,
    output logic [ AddrBits-1:0] write_field_o,  // fields so far
    input  logic                 seek_i,
    input  logic [ AddrBits-1:0] seek_field_i,
    input  logic                 ask_i,
    input  logic [ AddrBits-1:0] ask_group_i,
    input  logic                 fetch_i,        // the width of the group last asked for
    output logic [ AddrBits-1:0] read_field_o,   // fields passed
    output logic [WidthBits-1:0] read_width_o
);
  logic write_same, read_same;

  if (SameWidth) begin : g_same
    logic [WidthBits-1:0] before_q;
    logic any_q;

    assign write_same = any_q && write_width_i == before_q;

    always_ff @(posedge clk_i) begin
      any_q <= rst_ni && (any_q || write_i);
      if (write_i) before_q <= write_width_i;
    end

    ram #(
        .Width(1),
        .Depth(Groups)
    ) u_same (
        .clk_i,
        .write_i,
        .write_addr_i(write_group_i),
        .write_data_i(write_same),
        .read_i      (ask_i),
        .read_addr_i (ask_group_i),
        .read_data_o (read_same)
    );
  end else begin : g_always
    logic unused;
    assign unused = ^{write_group_i, ask_i, ask_group_i};
    assign {write_same, read_same} = '0;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      write_field_o <= '0;
      read_field_o  <= '0;
    end else begin
      if (write_i && !write_same) write_field_o <= write_field_o + 1'b1;
      if (seek_i) read_field_o <= seek_field_i;
      else if (fetch_i && !read_same) read_field_o <= read_field_o + 1'b1;
    end
  end

  ram #(
      .Width(WidthBits),
      .Depth(Groups)
  ) u_fields (
      .clk_i,
      .write_i     (write_i && !write_same),
      .write_addr_i(write_field_o),
      .write_data_i(write_width_i),
      .read_i      (fetch_i),
      .read_addr_i (read_field_o - AddrBits'(read_same)),
      .read_data_o (read_width_o)
  );
endmodule
