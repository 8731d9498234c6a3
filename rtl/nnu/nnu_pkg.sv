// The records that pass between the NNU's modules. Fields whose width depends on the NNU's size
// travel beside them. The digit in a name is the stage at which the field holds its value.
package nnu_pkg;
  // What decides when an operation may issue.
  typedef struct packed {
    logic loads;  // it reads the row buffer
    logic streams;  // it takes a row of the weight stream
    logic two_beats;  // which is two beats long
    logic waits;  // earlier results must be written first
    logic uses_weights;  // it reads or writes the weight memory
    logic reads_temp;
    logic drains;  // it sends beats to the activation unit
    logic word_table;  // a beat for each lane, not for each slice
    logic writes_temp;
    logic writes_weights;
  } needs_t;

  // An issued step, or the end of a job, on its way to the drain.
  typedef struct packed {
    dovela_pkg::activation_step_t step;
    dovela_pkg::step_route_t route;
    logic wide;
    logic word_table;
    logic ends_job;
    logic [6:0] entry;  // of the parameters
    logic [dovela_pkg::AddressBits-1:0] addr;
  } issued_step_t;

  // Where a lane of the activation unit takes its operands from, and those that lanes share.
  typedef struct packed {
    logic per_channel;
    logic from_temp;
    logic [2:0] role;
    logic [31:0] bias;
    logic [32:0] multiplier;
    logic [5:0] shift;
    logic [31:0] zero_point;
  } operands_t;

  // How a rescaler rounds and clamps.
  typedef struct packed {
    // How many bits a first rounding drops, or 63 if there is none; and that many ones.
    logic [5:0] first4;
    logic [30:0] first_mask5;
    logic floor6;
    logic even6;
    logic clamp7;
    logic [16:0] low7;
    logic [16:0] high7;
    // The clamp's bounds, or those of 32 bits.
    logic [31:0] low8;
    logic [31:0] high8;
  } rounding_t;

  // What a lane does with its rescaled value.
  typedef struct packed {
    logic count_zeros;
    logic byte_table;
    logic word_table;
  } finish_t;
endpackage
