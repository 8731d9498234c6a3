// The chip's packed format as docs/boveda.md gives it, for reading a stream of four columns.
// The packer and the unpacker are each proved against it, and it uses none of their functions.
package stream_format_pkg;
  import dovela_pkg::*;

  localparam int Lanes = 4;
  localparam int MaxPeriod = 4;
  // With four columns, each carries a bit of every width field. The longest code follows it.
  localparam int WindowBits = 11;

  typedef logic [Lanes-1:0][7:0] group_t;
  typedef logic [WindowBits-1:0] window_t;

  // A group's place in its block. The number is from 0, and wraps with the turns of the deal.
  typedef struct packed {
    format_t    format;
    logic [5:0] number;
    logic       first,  last;
  } place_t;

  typedef struct packed {
    logic [7:0] value;
    logic [3:0] length, longest;
  } symbol_t;

  function automatic logic [5:0] number_after(input place_t place);
    return place.last ? '0 : place.number + 1'b1;
  endfunction

  function automatic logic [3:0] width_of(input value_code_e code, input logic [2:0] field);
    if (code != ValueCodePlain && field == EmptyField) return 0;
    if (code != ValueCodePlain && field == VerbatimField) return 8;
    return field + 4'd1;
  endfunction

  // The code that `bits` begins with.
  function automatic symbol_t parsed(input value_code_e code, input logic [2:0] field,
                                     input logic [9:0] bits);
    logic [3:0] w, distance_bits[4];
    logic [7:0] start, distance;
    w = width_of(code, field);
    if (code == ValueCodePlain || field <= VerbatimField) return {8'(bits) & ~(8'hff << w), w, w};
    case (code)
      ValueCodeSparse: distance_bits = '{4'd0, w - 4'd2, w - 4'd2, w - 4'd1};
      ValueCodeBell: distance_bits = '{w - 4'd2, w - 4'd3, w - 4'd3, w - 4'd1};
      default: distance_bits = '{w - 4'd3, w - 4'd3, w - 4'd2, w - 4'd1};
    endcase
    start = '0;
    parsed.longest = distance_bits[3] + 4'd3;
    for (int ones = 0; ones < 4; ones++) begin
      distance = 8'(bits >> (ones < 3 ? ones + 1 : 3)) & ~(8'hff << distance_bits[ones]);
      if (ones == 0 || &(bits[2:0] | 3'b111 << ones)) begin
        parsed.value  = start + distance;
        parsed.length = distance_bits[ones] + 4'(ones < 3 ? ones + 1 : 3);
      end
      start += 8'd1 << distance_bits[ones];
    end
  endfunction

  function automatic group_t undealt(input group_t by_column, input place_t place);
    logic [1:0] turn;
    turn = place.format.code == ValueCodePlain ? '0 : place.number[1:0] + place.number[5:4];
    for (int l = 0; l < Lanes; l++) undealt[l] = by_column[2'(l)^turn];
  endfunction

  // The raw bytes that a group's values stand for.
  function automatic group_t restored(input group_t values, input logic differs,
                                      input group_t earlier, input format_t format);
    logic [7:0] offset;
    for (int l = 0; l < Lanes; l++) begin
      offset = values[l];
      if (differs || format.centred) offset = offset[0] ? ~(offset >> 1) : offset >> 1;
      restored[l] = (differs ? earlier[l] : format.zero_point) + offset;
    end
  endfunction
endpackage
