// The records that pass between the chip's own modules.
package chip_pkg;
  // What the chip drives on its AXI4 master port, less the signals and bits that never change.
  typedef struct packed {
    logic arvalid;
    logic [31:$clog2(dovela_pkg::ChipBeatBytes)] araddr;
    logic [dovela_pkg::BurstLengthBits-1:0] arlen;
    logic rready;
    logic awvalid;
    logic [31:$clog2(dovela_pkg::ChipBeatBytes)] awaddr;
    logic [dovela_pkg::BurstLengthBits-1:0] awlen;
    logic wvalid;
    logic [8*dovela_pkg::ChipBeatBytes-1:0] wdata;
    logic [dovela_pkg::ChipBeatBytes-1:0] wstrb;
    logic wlast;
  } axi_request_t;

  // What external memory drives in return.
  typedef struct packed {
    logic arready;
    logic rvalid;
    logic [8*dovela_pkg::ChipBeatBytes-1:0] rdata;
    logic [1:0] rresp;
    logic rlast;
    logic awready;
    logic wready;
    logic bvalid;
    logic [1:0] bresp;
  } axi_response_t;

  // What stops a run. From the low end, these are in the order of the statuses that they give.
  typedef struct packed {
    logic aborted;
    logic corrupt_stream;
    logic bus_error;
    logic outside_window;
    logic wrong_hardware;
    logic bad_command;
    logic ended;
  } stop_t;

  // A beat that the DMA engine writes, to the unified buffer or to external memory.
  typedef struct packed {
    logic [dovela_pkg::BeatAddressBits-1:0] address;
    logic [8*dovela_pkg::ChipBeatBytes-1:0] data;
    logic [dovela_pkg::ChipBeatBytes-1:0] strobe;
    logic last;
  } beat_write_t;

  // The part of an array job that says which vectors to feed.
  typedef struct packed {
    dovela_pkg::window_t source;
    dovela_pkg::points_t points;
    dovela_pkg::taps_t taps;
    logic [dovela_pkg::CountBits-1:0] tiles;
    logic [5:0] last_rows;
    logic wide;
    logic is_unsigned;
    logic [7:0] zero_point;
  } feeder_job_t;

  // The part that says what becomes of the sums.
  typedef struct packed {
    dovela_pkg::window_t out;
    dovela_pkg::points_t points;
    logic [5:0] last_cols;
    logic [6:0] parameter_base;
    dovela_pkg::activation_step_t step;
  } drain_job_t;

  // What a vector means to the matrix unit, whose value ports explain each flag.
  typedef struct packed {
    logic switches;
    logic restart;
    logic first;
    logic last;
    logic high;
  } vector_flags_t;
endpackage
