// Passes on the burst of the lowest client that asks, and names that client, one-hot.
// Combinational. Each client's queue bounds what it can ask for, so none starves for long.
module burst_arbiter
  import dovela_pkg::*;
#(
    parameter int Clients = 2
) (
    input  logic   [          Clients-1:0] valid_i,
    output logic   [          Clients-1:0] ready_o,
    input  logic   [Clients*BurstBits-1:0] burst_i,
    input  logic                           ready_i,
    output logic   [          Clients-1:0] client_o,
    output burst_t                         burst_o
);
  function automatic logic [BurstBits-1:0] chosen(input logic [Clients*BurstBits-1:0] bursts,
                                                  input logic [Clients-1:0] client);
    chosen = '0;
    for (int c = 0; c < Clients; c++)
    chosen |= bursts[c*BurstBits+:BurstBits] & {BurstBits{client[c]}};
  endfunction

  assign client_o = valid_i & -valid_i;
  assign ready_o  = client_o & {Clients{ready_i}};
  assign burst_o  = chosen(burst_i, client_o);
endmodule
