// Part of packer_proof. Whatever follows them, the bits that a step gives the columns' writers
// read back as the next raw group, and move each column on by as much as the packer moves it.
module packer_codes
  import boveda_pkg::*;
  import stream_format_pkg::*;
(
    input logic                               clk_i,
    input logic                               rst_ni,
    input logic                               block_valid_i,
    input logic                               block_ready_o,
    input dovela_pkg::format_t                block_format_i,
    input logic                [        19:0] block_groups_i,
    input logic                               raw_valid_i,
    input logic                               raw_ready_o,
    input group_t                             raw_data_i,
    input window_t             [   Lanes-1:0] later_i,
    input logic                               put_i,
    input logic                [WordBits-1:0] bits_i        [Lanes],
    input logic                [         4:0] length_i      [Lanes],
    input logic                               begun_i
);
  `define HISTORY u_packer.u_narrower.u_history
  `define NARROWER u_packer.u_narrower
  `define ENCODER u_packer.u_encoder

  // Groups pass from the port through these stages of the narrower and the encoder.
  localparam int Port = 0, Narrowed = 1, Measured = 2, Dealt = 3, Coded = 4;

  typedef struct packed {group_t raw, earlier;} note_t;

  logic [Coded:Port] full, leaves;
  place_t place[Coded+1];
  note_t note[Coded+1];
  logic [19:0] left;
  logic [3:0] field, length[Lanes];
  window_t window[Lanes];
  group_t earlier, values, values_q;

  assign leaves[Port] = raw_valid_i && raw_ready_o;
  assign leaves[Measured:Narrowed] = full[Measured:Narrowed] & {2{`NARROWER.raw_ready_o}};
  assign leaves[Dealt] = `ENCODER.group_valid_i && `ENCODER.group_ready_o;
  assign leaves[Coded] = put_i;
  assign note[Port] = {raw_data_i, earlier};

  block_source u_source (
      .clk_i,
      .rst_ni,
      .open_i  (block_valid_i && block_ready_o),
      .format_i(block_format_i),
      .groups_i(block_groups_i),
      .step_i  (leaves[Port]),
      .open_o  (full[Port]),
      .left_o  (left),
      .place_o (place[Port])
  );

  for (genvar s = Narrowed; s <= Coded; s++) begin : g_stage
    block_stage #(
        .note_t(note_t)
    ) u_stage (
        .clk_i,
        .rst_ni,
        .full_i (full[s-1]),
        .place_i(place[s-1]),
        .note_i (note[s-1]),
        .push_i (leaves[s-1]),
        .pop_i  (leaves[s]),
        .full_o (full[s]),
        .place_o(place[s]),
        .note_o (note[s])
    );
  end

  history_model u_history (
      .clk_i,
      .rst_ni,
      .step_i    (leaves[Port]),
      .last_i    (place[Port].last),
      .group_i   (raw_data_i),
      .place_i   (place[Narrowed]),
      .earlier_o (earlier),
      .earlier_i (`HISTORY.earlier_o),
      .previous_i(`HISTORY.previous_q),
      .stored_i  (`HISTORY.u_ram.read_data_o),
      .top_byte_i(`HISTORY.top_byte_q),
      .count_i   (`HISTORY.count_q),
      .known_i   (`HISTORY.known_o),
      .ram_i     (`HISTORY.u_ram.mem)
  );

  format_reader u_reader (
      .clk_i,
      .rst_ni,
      .step_i   (put_i),
      .place_i  (place[Coded]),
      .window_i (window),
      .lagging_i(`ENCODER.u_tracker.lagging_o),
      .field_o  (field),
      .values_o (values),
      .length_o (length)
  );

  function automatic logic stands_for(input int s, input group_t by_lane, input logic differs);
    return restored(by_lane, differs, note[s].earlier, place[s].format) == note[s].raw;
  endfunction

  function automatic logic fits(input group_t group, input logic [3:0] width);
    return (group[0] | group[1] | group[2] | group[3]) >> width == '0;
  endfunction

  function automatic logic has_field(input int s);
    return place[s].format.widths && !place[s].first;
  endfunction

  function automatic logic [4:0] tag_of(input place_t at);
    return {at.format.code, at.format.widths, at.first, at.last};
  endfunction

  function automatic logic measured(input group_t group, input logic [2:0] width,
                                    input logic [5:0] bits);
    return fits(group, bits == '0 ? 4'd0 : width + 4'd1);
  endfunction

  always_ff @(posedge clk_i) begin
    if (leaves[Dealt]) values_q <= `ENCODER.group_i;
    if (rst_ni && put_i) begin
      // With coded_right below, these values are the raw group.
      reads_back : assert (values == values_q);
      tracked_from_the_first : assert (full[Coded] && begun_i == !place[Coded].first);
    end
  end

  for (genvar c = 0; c < Lanes; c++) begin : g_column
    code_bits_t code;
    symbol_t symbol;

    assign window[c] = window_t'(bits_i[c]) | later_i[c] << length_i[c];
    assign code = `ENCODER.g_column[c].code_q;
    assign symbol = parsed(place[Coded].format.code, field[2:0], code);

    always_ff @(posedge clk_i) begin
      if (rst_ni && put_i)
        same_length : assert (length_i[c] == length[c] && bits_i[c] >> length[c] == '0);
    end

    always_comb begin
      if (rst_ni && full[Coded])
        code_right : assert (symbol.value == values_q[c] && code >> symbol.length == '0);
    end
  end

  // The rest is the invariant: what each stage holds.
  always_comb begin
    if (rst_ni) begin
      same_stages :
      assert (full == {`ENCODER.coded_q, `NARROWER.group_valid_o,
          `NARROWER.measured_valid_q, `NARROWER.narrowed_valid_q, u_packer.open_q});
      same_first : assert (`NARROWER.first_q == place[Narrowed].last);
      same_turn : assert (`NARROWER.u_dealer.count_q == number_after(place[Dealt]));
      field_kept :
      assert (field == dovela_pkg::FullWidthField || (full[Coded] && has_field(Coded)));
      waits_for_field : assert (full[Coded] || place[Coded].last || !place[Coded].format.widths);
      if (`ENCODER.state_q == 0) begin  // Code
        begun_kept : assert (begun_i != (full[Coded] ? place[Coded].first : place[Coded].last));
      end else begin
        between_blocks : assert (full[Coded] ? place[Coded].first : place[Coded].last);
      end
    end
    if (rst_ni && full[Port]) begin
      same_format : assert (u_packer.format_q == place[Port].format);
      same_left : assert (u_packer.left_q == left && u_packer.last_q == place[Port].last);
    end
    if (rst_ni && full[Narrowed]) begin
      narrowed_tag : assert (`NARROWER.narrowed_q == tag_of(place[Narrowed]));
      own_right : assert (stands_for(Narrowed, `NARROWER.own_q, 1'b0));
      differences_right :
      assert (place[Narrowed].first || stands_for(Narrowed, `NARROWER.differences_q, 1'b1));
    end
    if (rst_ni && full[Measured]) begin
      measured_tag : assert (`NARROWER.measured_q == tag_of(place[Measured]));
      own_held : assert (stands_for(Measured, `NARROWER.own_held_q, 1'b0));
      differences_held :
      assert (place[Measured].first || stands_for(Measured, `NARROWER.differences_held_q, 1'b1));
      own_measured :
      assert (measured(`NARROWER.own_held_q, `NARROWER.own_width_q, `NARROWER.own_bits_q));
      differences_measured :
      assert (measured(
          `NARROWER.differences_held_q, `NARROWER.difference_width_q, `NARROWER.difference_bits_q
      ));
    end
    if (rst_ni && full[Dealt]) begin
      dealt_code : assert (`NARROWER.group_code_o == place[Dealt].format.code);
      dealt_widths : assert (`NARROWER.group_widths_o == place[Dealt].format.widths);
      dealt_last : assert (`NARROWER.group_last_o == place[Dealt].last);
      dealt_right :
      assert (stands_for(
          Dealt, undealt(`NARROWER.group_o, place[Dealt]), `NARROWER.group_field_o[3]
      ));
      field_admits :
      assert (fits(
          `NARROWER.group_o, width_of(`NARROWER.group_code_o, `NARROWER.group_field_o[2:0])
      ));
      field_implied :
      assert (has_field(Dealt) || `NARROWER.group_field_o == dovela_pkg::FullWidthField);
    end
    if (rst_ni && full[Coded]) begin
      coded_widths : assert (`ENCODER.widths_q == place[Coded].format.widths);
      coded_last : assert (`ENCODER.last_q == place[Coded].last);
      same_book : assert (`ENCODER.book_q == book_of(place[Coded].format.code, field[2:0]));
      coded_right : assert (stands_for(Coded, undealt(values_q, place[Coded]), field[3]));
    end
  end

  `undef HISTORY
  `undef NARROWER
  `undef ENCODER
endmodule
