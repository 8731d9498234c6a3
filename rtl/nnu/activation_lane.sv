// One lane of the activation unit: its parameters, its temporaries, its table and its rescaler.
//
// A beat enters at stage 0 and its result shows at stage 10. The digit in a port's name is the
// stage at which the port is read.
module activation_lane
  import dovela_pkg::*;
  import nnu_pkg::*;
#(
    parameter  int Lanes     = 4,
    parameter  int TempDepth = 16,
    localparam int TempBits  = $clog2(TempDepth),
    localparam int ByteBits  = $clog2(Lanes)
) (
    input  logic                            clk_i,
    input  logic      [                9:0] valid_i,
    input  logic      [               47:0] source0_i,
    input  logic                            read_parameter0_i,
    // Entries wrap, so their bits above the memory's depth mean nothing.
    // verilator lint_off UNUSEDSIGNAL
    input  logic      [                6:0] parameter0_i,
    input  logic      [                6:0] load_entry_i,
    // verilator lint_on UNUSEDSIGNAL
    input  logic                            read_temps0_i,
    input  logic      [       TempBits-1:0] source_temp0_i,
    input  logic      [       TempBits-1:0] operand_temp0_i,
    input  operands_t                       given1_i,
    input  rounding_t                       rounding_i,
    output logic      [       ByteBits+5:0] index9_o,
    input  finish_t                         finish9_i,
    input  logic      [                5:0] word9_i,
    input  logic                            lookup10_i,
    output logic      [               31:0] table_word10_o,
    output logic      [               31:0] result10_o,
    input  logic                            write_temp10_i,
    input  logic      [       TempBits-1:0] result_temp10_i,
    input  logic                            takes_word10_i,
    input  logic      [               31:0] word10_i,
    input  logic      [ParameterPlanes-1:0] load_planes_i,
    input  logic      [                7:0] load_byte_i,
    input  logic                            load_table_i,
    input  logic      [       7-ByteBits:0] load_row_i,
    input  logic      [        8*Lanes-1:0] load_data_i
);
  localparam int EntryBits = $clog2(ChipParameterEntries);

  logic [47:0] channel_bias;
  logic [31:0] channel_multiplier, source_temp, operand_temp, clamped;
  logic [5:0] channel_shift;
  logic [1:0] unused_shift;
  logic [8*Lanes-1:0] table_row;
  logic [7:0] table_addr;

  logic [47:0] source1_q, source2_q, bias2_q;
  logic [32:0] multiplier2_q;
  logic [31:0] zero_point2_q, result10_q;
  logic [5:0] shift2_q, more2_q;
  logic less2_q;
  logic [ByteBits-1:0] byte10_q;

  // Each byte's count is found in parallel, and the highest byte with a bit set gives the answer.
  function automatic logic [31:0] leading_zeros(input logic [31:0] value);
    logic [2:0] in_byte;
    leading_zeros = 32'd32;
    for (int b = 0; b < 4; b++) begin
      in_byte = 3'd7;
      for (int i = 1; i < 8; i++) in_byte = value[8*b+i] ? 3'(7 - i) : in_byte;
      leading_zeros = value[8*b+:8] != '0 ? 32'({2'(3 - b), in_byte}) : leading_zeros;
    end
  endfunction

  assign index9_o = clamped[ByteBits+5:0];
  assign table_addr = finish9_i.word_table ? {word9_i, 2'b00} : clamped[7:0];
  assign table_word10_o = 32'(table_row >> {byte10_q >> 2, 5'b00000});
  assign result10_o = lookup10_i ? 32'(table_word10_o[8*byte10_q[1:0]+:8]) : result10_q;

  always_ff @(posedge clk_i) begin
    if (valid_i[9]) begin
      byte10_q <= table_addr[ByteBits-1:0];
      if (finish9_i.count_zeros) result10_q <= leading_zeros(clamped);
      else result10_q <= clamped;
    end
    if (valid_i[1]) begin
      source2_q <= given1_i.from_temp ? 48'(signed'(source_temp)) : source1_q;
      if (given1_i.role == TempRoleBias) bias2_q <= 48'(signed'(operand_temp));
      else bias2_q <= given1_i.per_channel ? channel_bias : 48'(signed'(given1_i.bias));
      if (given1_i.role == TempRoleMultiplier) multiplier2_q <= 33'(signed'(operand_temp));
      else multiplier2_q <= given1_i.per_channel ? {1'b0, channel_multiplier} : given1_i.multiplier;
      zero_point2_q <= given1_i.role == TempRoleZeroPoint ? operand_temp : given1_i.zero_point;
      shift2_q <= given1_i.per_channel ? channel_shift : given1_i.shift;
      more2_q <= (given1_i.role == TempRoleMoreShift || given1_i.role == TempRoleLessShift) ?
          operand_temp[5:0] : '0;
      less2_q <= given1_i.role == TempRoleLessShift;
    end
    if (valid_i[0]) source1_q <= source0_i;
  end

  rescaler u_rescaler (
      .clk_i,
      .valid_i      (valid_i[8:2]),
      .source2_i    (source2_q),
      .bias2_i      (bias2_q),
      .multiplier2_i(multiplier2_q),
      .shift2_i     (less2_q ? shift2_q - more2_q : shift2_q + more2_q),
      .zero_point2_i(zero_point2_q),
      .rounding_i,
      .result9_o    (clamped)
  );

  ram #(
      .Width(8 * ParameterPlanes),
      .Depth(ChipParameterEntries),
      .Lanes(ParameterPlanes)
  ) u_parameters (
      .clk_i,
      .write_i     (load_planes_i),
      .write_addr_i(EntryBits'(load_entry_i)),
      .write_data_i({ParameterPlanes{load_byte_i}}),
      .read_i      (read_parameter0_i),
      .read_addr_i (EntryBits'(parameter0_i)),
      .read_data_o ({unused_shift, channel_shift, channel_multiplier, channel_bias})
  );

  // A RAM has one read port, so each operand has its own copy of the temporaries.
  wire [63:0] temps;
  assign {operand_temp, source_temp} = temps;
  for (genvar i = 0; i < 2; i++) begin : g_temps
    wire [TempBits-1:0] addr = i == 0 ? source_temp0_i : operand_temp0_i;

    ram #(
        .Width(32),
        .Depth(TempDepth)
    ) u_ram (
        .clk_i,
        .write_i     (write_temp10_i),
        .write_addr_i(result_temp10_i),
        .write_data_i(takes_word10_i ? word10_i : result10_o),
        .read_i      (read_temps0_i),
        .read_addr_i (addr),
        .read_data_o (temps[32*i+:32])
    );
  end

  // A program must not load the table while a job looks it up.
  single_port_ram #(
      .Width(8 * Lanes),
      .Depth(TableBytes / Lanes)
  ) u_table (
      .clk_i,
      .addr_i      (load_table_i ? load_row_i : table_addr[7:ByteBits]),
      .write_i     (load_table_i),
      .write_data_i(load_data_i),
      .read_i      (valid_i[9] && (finish9_i.byte_table || finish9_i.word_table)),
      .read_data_o (table_row)
  );
endmodule
