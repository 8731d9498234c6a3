// The code book and the byte functions that the packer and the unpacker share.
//
// A prefix code sorts values into four classes of rising magnitude. A value is its class's prefix
// (0, 10, 110 or 111, first bit lowest), then its distance from the start of the class.
// Each class starts on a multiple of its size, so a value is its start's high bits beside its
// distance, and needs no adder. In the sparse code that holds once zero is set apart as class 0
// and the other values are counted from 1.
package boveda_pkg;
  // A column's stream passes through a ring of RingRows words of WordBits. Pointers into the
  // ring have one more bit, which counts laps.
  localparam int WordBits = 16;
  localparam int RingRows = 16;
  typedef logic [4:0] row_t;
  typedef logic [5:0] byte_t;
  typedef logic [8:0] position_t;

  typedef logic [3:0] field_t;
  typedef logic [9:0] code_bits_t;
  // A group gives a column one code, and at most one bit of a width field.
  localparam int StepBits = 11;

  // Without prefixes there is only class 0. Lengths include the prefix.
  typedef struct packed {
    logic prefixed, zero_apart;
    logic [3:0] length0, length1, length2, length3;
    logic [6:0] start1, start2;
    logic [7:0] start3;
  } book_t;

  // A book_t for each code and field, 64 bits apart. A table keeps these sums out of the clock.
  function automatic logic [32*64-1:0] all_books();
    logic prefixed, zero_apart;
    logic [1:0] code;
    logic [2:0] field, bits0, bits1, bits2;
    logic [3:0] width, length0, length1, length2, length3;
    logic [6:0] start1, start2;
    logic [7:0] start3;
    for (int i = 0; i < 32; i++) begin
      {code, field} = 5'(i);
      bits0 = code == dovela_pkg::ValueCodeSparse ? 3'd0
            : code == dovela_pkg::ValueCodeBell ? field - 3'd1 : field - 3'd2;
      bits1 = code == dovela_pkg::ValueCodeSparse ? field - 3'd1 : field - 3'd2;
      bits2 = code == dovela_pkg::ValueCodeBell ? field - 3'd2 : field - 3'd1;
      width = code == dovela_pkg::ValueCodePlain ? 4'(field) + 4'd1
            : field == 3'(dovela_pkg::EmptyField) ? 4'd0 : 4'd8;
      prefixed = code != dovela_pkg::ValueCodePlain && field > 3'(dovela_pkg::VerbatimField);
      length0 = prefixed ? 4'(bits0) + 4'd1 : width;
      length1 = 4'(bits1) + 4'd2;
      length2 = 4'(bits2) + 4'd3;
      length3 = prefixed ? 4'(field) + 4'd3 : width;
      zero_apart = prefixed && code == dovela_pkg::ValueCodeSparse;
      start1 = zero_apart ? 7'd0 : 7'd1 << bits0;
      start2 = start1 + (7'd1 << bits1);
      start3 = 8'd1 << field;
      all_books[64*i+:64] = 64'({
        prefixed, zero_apart, length0, length1, length2, length3, start1, start2, start3
      });
    end
  endfunction

  localparam logic [32*64-1:0] Books = all_books();

  function automatic book_t book_of(input dovela_pkg::value_code_e code, input logic [2:0] field);
    return Books[{code, field, 6'd0}+:40];
  endfunction

  // The length of the code that begins with `ahead`. Three ones begin the longest.
  function automatic logic [3:0] length_of(input book_t book, input logic [2:0] ahead);
    logic unused_starts;
    unused_starts = ^{book.zero_apart, book.start1, book.start2, book.start3};
    return (!book.prefixed || !ahead[0]) ? book.length0
         : !ahead[1] ? book.length1 : !ahead[2] ? book.length2 : book.length3;
  endfunction

  // Where that code ends, if it starts at `place`. Each class has its own adder, since `ahead`
  // comes late in the decoder's loop.
  function automatic logic [4:0] reach_of(input book_t book, input logic [2:0] ahead,
                                          input logic [4:0] place);
    logic unused_starts;
    unused_starts = ^{book.zero_apart, book.start1, book.start2, book.start3};
    return (!book.prefixed || !ahead[0]) ? place + 5'(book.length0)
         : !ahead[1] ? place + 5'(book.length1)
         : !ahead[2] ? place + 5'(book.length2) : place + 5'(book.length3);
  endfunction

  // The value must fit the book's width. Its class is the last whose start's bits it has.
  function automatic code_bits_t code_of(input book_t book, input logic [7:0] value);
    logic unused_lengths, below;
    logic [7:0] count;
    unused_lengths = ^{book.length0, book.length1, book.length2, book.length3};
    {below, count} = 9'(value) - 9'(book.zero_apart);
    return !book.prefixed ? {2'b00, value}
         : below ? '0
         : (count & book.start3) != '0 ? {7'(count & ~book.start3), 3'b111}
         : (book.start2 & ~count[6:0]) == '0 ? {1'b0, 6'(count[6:0] & ~book.start2), 3'b011}
         : (book.start1 & ~count[6:0]) == '0 ? {2'b00, 6'(count[6:0] & ~book.start1), 2'b01}
         : {3'b000, count[5:0], 1'b0};
  endfunction

  // The distance in a code of `length` bits, beneath the high bits of its class's start.
  function automatic logic [7:0] member_of(input logic [7:0] start, input logic [3:0] length,
                                           input int prefix, input code_bits_t ahead);
    logic [7:0] low;
    low = 8'(~(10'h3ff << length) >> prefix);
    return (8'(ahead >> prefix) & low) | (start & ~low);
  endfunction

  // The classes are tried side by side, which is shallower than one after another. Only the last
  // has more than 6 bits of distance.
  function automatic logic [7:0] value_of(input book_t book, input code_bits_t ahead);
    logic [7:0] count;
    count = !book.prefixed ? member_of('0, book.length0, 0, ahead) :
        !ahead[0] ? member_of('0, book.length0, 1, ahead & 10'h07f) :
        !ahead[1] ? member_of(8'(book.start1), book.length1, 2, ahead & 10'h0ff) :
        !ahead[2] ? member_of(8'(book.start2), book.length2, 3, ahead & 10'h1ff) :
        member_of(book.start3, book.length3, 3, ahead);
    return count + 8'(book.zero_apart && ahead[0]);
  endfunction

  // Signed bytes 0, -1, 1, -2 ... become 0, 1, 2, 3 ..., each as wide as it was signed.
  function automatic logic [7:0] fold(input logic [7:0] value);
    return {value[6:0], 1'b0} ^ {8{value[7]}};
  endfunction

  function automatic logic [7:0] unfold(input logic [7:0] value);
    return {1'b0, value[7:1]} ^ {8{value[0]}};
  endfunction

  function automatic row_t rows_of(input byte_t bytes);
    return bytes[5:1] + row_t'(bytes[0]);
  endfunction
endpackage
