// The NNU's present job. It takes a whole job from the port, or a byte a clock from the host, who
// never use the NNU together. A reset clears it.
module nnu_job_register
  import dovela_pkg::*;
(
    input  logic           clk_i,
    input  logic           rst_ni,
    input  logic           load_i,
    input  nnu_job_t       job_i,
    input  logic           write_i,
    input  logic     [6:0] addr_i,
    input  logic     [7:0] byte_i,
    output nnu_job_t       job_o
);
  localparam int Bytes = (NnuJobBits + 7) / 8;

  logic [8*Bytes-1:0] bytes_q;

  assign job_o = bytes_q[NnuJobBits-1:0];

  // A reset is a write of zero to every byte, which spares each bit a gate.
  always_ff @(posedge clk_i) begin
    if (rst_ni && load_i) begin
      bytes_q <= (8 * Bytes)'(job_i);
    end else if (!rst_ni || write_i) begin
      for (int i = 0; i < Bytes; i++) begin
        bytes_q[8*i+:8] <= (!rst_ni || addr_i == 7'(i)) ? (byte_i & {8{rst_ni}}) : bytes_q[8*i+:8];
      end
    end
  end
endmodule
