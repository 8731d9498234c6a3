// Starts a run and stops it, at its end, on a fault or on an abort. Stopping resets the engines
// and lets the bursts under way finish; finish_o then pulses, with the bus idle. The first cause
// stands in status_o until the next start.
//
// The engines' resets come from registers here, and are synchronous. Scan test shifts any value
// through those registers, so with scan_mode_i both resets follow rst_ni instead.
module run_control
  import dovela_pkg::*;
  import chip_pkg::*;
(
    input  logic    clk_i,
    input  logic    rst_ni,
    input  logic    scan_mode_i,
    input  logic    start_i,
    // Bit s gives status s. The lowest fault wins, and any fault wins over the end.
    input  stop_t   stop_i,
    input  logic    bus_idle_i,
    output logic    run_o,
    // Low outside a run.
    output logic    engines_rst_no,
    // The NNU also serves the host between runs. A start or an abort then resets it for a clock.
    output logic    nnu_rst_no,
    output logic    busy_o,
    output logic    finish_o,
    output status_e status_o
);
  logic nnu_rst_nq;

  function automatic logic [2:0] cause(input logic [6:1] faults);
    cause = '0;
    for (int s = 6; s > 0; s--) if (faults[s]) cause = 3'(s);
  endfunction

  assign engines_rst_no = scan_mode_i ? rst_ni : run_o;
  assign nnu_rst_no = scan_mode_i ? rst_ni : nnu_rst_nq;

  always_ff @(posedge clk_i) begin
    nnu_rst_nq <= rst_ni && (busy_o ? run_o : !(start_i || stop_i.aborted));
    finish_o   <= 1'b0;
    if (!rst_ni || (start_i && !busy_o)) begin
      run_o <= rst_ni;
      busy_o <= rst_ni;
      status_o <= StatusOk;
    end else if (run_o) begin
      run_o <= stop_i == '0;
      status_o <= status_e'(cause(stop_i[6:1]));
    end else if (busy_o && bus_idle_i) begin
      busy_o   <= 1'b0;
      finish_o <= 1'b1;
    end
  end

`ifndef SYNTHESIS
  `include "dovela_assertions.svh"
  `DOVELA_ASSERT(a_run_is_busy, run_o, busy_o)
  `DOVELA_ASSERT(the_bus_is_idle_at_the_finish, finish_o, bus_idle_i && !run_o)
  `DOVELA_STABLE(the_first_cause_stands, !run_o && (busy_o || !start_i), status_o)
`endif
endmodule
