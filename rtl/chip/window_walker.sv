// Follows a loop_nest through a window and gives each access's address and range of bytes.
// The levels set in RowLevels step the row, and those set in ColLevels the column. Each has its
// stride in row_stride_i or col_stride_i, innermost first. The outputs load on step_i.
module window_walker
  import dovela_pkg::*;
#(
    parameter  int                Levels     = 3,
    parameter  logic [Levels-1:0] RowLevels  = 2,
    parameter  logic [Levels-1:0] ColLevels  = 5,
    parameter  int                Bytes      = 16,
    localparam int                RowStrides = $countones(RowLevels),
    localparam int                ColStrides = $countones(ColLevels),
    localparam int                RangeBits  = $clog2(Bytes) + 1
) (
    input  logic                                clk_i,
    input  logic                                start_i,
    input  logic                                step_i,
    input  logic    [               Levels-1:0] advance_i,
    input  window_t                             window_i,
    input  logic    [RowStrides*OffsetBits-1:0] row_stride_i,
    input  logic    [ColStrides*OffsetBits-1:0] col_stride_i,
    input  logic    [            RangeBits-1:0] limit_i,
    output logic    [          AddressBits-1:0] addr_o,
    output logic    [            RangeBits-1:0] low_o,
    output logic    [            RangeBits-1:0] high_o
);
  logic [OffsetBits-1:0] row, col;

  strided_offset #(
      .Levels(Levels),
      .Moving(RowLevels),
      .Width (OffsetBits)
  ) u_row (
      .clk_i,
      .start_i,
      .step_i,
      .advance_i,
      .origin_i(window_i.top),
      .stride_i(row_stride_i),
      .offset_o(row)
  );

  strided_offset #(
      .Levels(Levels),
      .Moving(ColLevels),
      .Width (OffsetBits)
  ) u_col (
      .clk_i,
      .start_i,
      .step_i,
      .advance_i,
      .origin_i(window_i.left),
      .stride_i(col_stride_i),
      .offset_o(col)
  );

  window_address #(
      .Bytes(Bytes)
  ) u_address (
      .clk_i,
      .enable_i(step_i),
      .window_i,
      .row_i   (row),
      .col_i   (col),
      .limit_i,
      .addr_o,
      .low_o,
      .high_o
  );
endmodule
