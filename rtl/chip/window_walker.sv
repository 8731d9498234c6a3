// Follows a loop_nest through a window and gives each access's address and range of bytes.
// Levels set in RowLevels step the row and the others the column. The outputs load on step_i.
module window_walker
  import dovela_pkg::*;
#(
    parameter  int                Levels    = 3,
    parameter  logic [Levels-1:0] RowLevels = 2,
    parameter  int                Bytes     = 16,
    localparam int                RangeBits = $clog2(Bytes) + 1
) (
    input  logic                            clk_i,
    input  logic                            start_i,
    input  logic                            step_i,
    input  logic    [           Levels-1:0] advance_i,
    input  window_t                         window_i,
    input  logic    [Levels*OffsetBits-1:0] stride_i,
    input  logic    [        RangeBits-1:0] limit_i,
    output logic    [      AddressBits-1:0] addr_o,
    output logic    [        RangeBits-1:0] low_o,
    output logic    [        RangeBits-1:0] high_o
);
  wire [OffsetBits-1:0] offset[2];

  for (genvar is_row = 0; is_row < 2; is_row++) begin : g_axis
    logic [Levels*OffsetBits-1:0] stride;
    wire [OffsetBits-1:0] origin = is_row == 1 ? window_i.top : window_i.left;

    for (genvar l = 0; l < Levels; l++) begin : g_level
      assign stride[l*OffsetBits+:OffsetBits] =
          RowLevels[l] == 1'(is_row) ? stride_i[l*OffsetBits+:OffsetBits] : '0;
    end

    strided_offset #(
        .Levels(Levels),
        .Width (OffsetBits)
    ) u_offset (
        .clk_i,
        .start_i,
        .step_i,
        .advance_i,
        .origin_i(origin),
        .stride_i(stride),
        .offset_o(offset[is_row])
    );
  end

  window_address #(
      .Bytes(Bytes)
  ) u_address (
      .clk_i,
      .enable_i(step_i),
      .window_i,
      .row_i   (offset[1]),
      .col_i   (offset[0]),
      .limit_i,
      .addr_o,
      .low_o,
      .high_o
  );
endmodule
