// The weight memory and the weight registers of all processing units.
//
// The digit in a name is the clock after issue at which the signal holds its value. A copy from
// the stream is written at the clock at which others read, so the next instruction sees it.
// The write and peek ports serve the activation unit and the host, never at the clock of a copy,
// of a read or of each other.
module nnu_weights
  import dovela_pkg::*;
#(
    parameter  int Units    = 4,
    localparam int RowBytes = 2 * Units,
    localparam int RowBits  = 8 * RowBytes
) (
    input  logic                 clk_i,
    input  logic [          3:2] valid_i,
    input  logic [          1:0] source1_i,
    input  logic [          6:0] row1_i,
    // A row of the stream is one beat twice over, or two beats. The last comes with its operation.
    input  logic                 beat_valid1_i,
    input  logic                 beat_second1_i,
    input  logic [RowBits/2-1:0] beat1_i,
    // The registers take the mux-registers, as they are before this operation changes them.
    input  logic                 from_data1_i,
    input  logic [  RowBits-1:0] data3_i,
    output logic [  RowBits-1:0] weights4_o,
    input  logic [ RowBytes-1:0] write_i,
    input  logic [          6:0] write_row_i,
    input  logic [  RowBits-1:0] write_data_i,
    input  logic                 peek_i,
    input  logic [          6:0] peek_row_i,
    output logic [  RowBits-1:0] peek_data_o
);
  localparam int AddrBits = $clog2(ChipNnuWeightRows);

  logic [1:0] source2_q, source3_q;
  logic [6:0] row2_q;
  logic [RowBits/2-1:0] stream2_q, stream3_q, stream_low2, stream_low3_q;
  logic beat_valid2_q, beat_second2_q;
  logic copy, recall, from_data2_q, from_data3_q;

  assign copy = valid_i[2] && source2_q == WeightSourceCopy;
  assign recall = valid_i[2] && source2_q == WeightSourceMemory;
  // A stage holds one beat, so a row's first beat waits a stage ahead of its second.
  assign stream_low2 = beat_second2_q ? stream3_q : stream2_q;

  always_ff @(posedge clk_i) begin
    if (valid_i[3] && from_data3_q) weights4_o <= data3_i;
    else if (valid_i[3] && source3_q >= WeightSourceStream)
      weights4_o <= {stream3_q, stream_low3_q};
    else if (valid_i[3] && source3_q == WeightSourceMemory) weights4_o <= peek_data_o;
    if (beat_valid2_q) {stream3_q, stream_low3_q} <= {stream2_q, stream_low2};
    if (beat_valid1_i) stream2_q <= beat1_i;
    {beat_valid2_q, beat_second2_q} <= {beat_valid1_i, beat_second1_i};
    source3_q <= source2_q;
    source2_q <= source1_i;
    from_data3_q <= from_data2_q;
    from_data2_q <= from_data1_i;
    row2_q <= row1_i;
  end

  single_port_ram #(
      .Width(RowBits),
      .Depth(ChipNnuWeightRows),
      .Lanes(RowBytes)
  ) u_memory (
      .clk_i,
      .addr_i      (AddrBits'((copy || recall) ? row2_q : peek_i ? peek_row_i : write_row_i)),
      .write_i     (copy ? '1 : write_i),
      .write_data_i(copy ? {stream2_q, stream_low2} : write_data_i),
      .read_i      (peek_i || recall),
      .read_data_o (peek_data_o)
  );
endmodule
