// The width detector feeding the encoder, and beside them the decoder.
module codec_harness #(
    parameter  int Columns   = 8,
    parameter  int Bits      = 8,
    localparam int WidthBits = $clog2(Bits)
) (
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  logic                    raw_valid_i,
    output logic                    raw_ready_o,
    input  logic [Columns*Bits-1:0] raw_group_i,
    input  logic                    raw_signed_i,
    input  logic                    raw_flush_i,
    output logic [   WidthBits-1:0] raw_width_o,
    output logic                    written_valid_o,
    input  logic                    written_ready_i,
    output logic [Columns*Bits-1:0] written_row_o,
    output logic                    written_last_o,
    input  logic                    field_valid_i,
    output logic                    field_ready_o,
    input  logic [   WidthBits-1:0] field_width_i,
    input  logic                    field_signed_i,
    input  logic                    field_flush_i,
    input  logic                    stored_valid_i,
    output logic                    stored_ready_o,
    input  logic [Columns*Bits-1:0] stored_row_i,
    output logic                    decoded_valid_o,
    input  logic                    decoded_ready_i,
    output logic [Columns*Bits-1:0] decoded_group_o,
    output logic                    decoded_last_o
);
  width_detector #(
      .Columns(Columns),
      .Bits(Bits)
  ) u_detector (
      .group_i (raw_group_i),
      .signed_i(raw_signed_i),
      .width_o (raw_width_o)
  );

  encoder #(
      .Columns(Columns),
      .Bits(Bits)
  ) u_encoder (
      .clk_i,
      .rst_ni,
      .group_valid_i(raw_valid_i),
      .group_ready_o(raw_ready_o),
      .group_i(raw_group_i),
      .width_i(raw_width_o),
      .flush_i(raw_flush_i),
      .row_valid_o(written_valid_o),
      .row_ready_i(written_ready_i),
      .row_o(written_row_o),
      .row_last_o(written_last_o)
  );

  decoder #(
      .Columns(Columns),
      .Bits(Bits)
  ) u_decoder (
      .clk_i,
      .rst_ni,
      .width_valid_i(field_valid_i),
      .width_ready_o(field_ready_o),
      .width_i(field_width_i),
      .signed_i(field_signed_i),
      .flush_i(field_flush_i),
      .row_valid_i(stored_valid_i),
      .row_ready_o(stored_ready_o),
      .row_i(stored_row_i),
      .group_valid_o(decoded_valid_o),
      .group_ready_i(decoded_ready_i),
      .group_o(decoded_group_o),
      .group_last_o(decoded_last_o)
  );
endmodule
