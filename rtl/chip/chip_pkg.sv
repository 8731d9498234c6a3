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

  // What a vector means to the matrix unit, whose value ports explain each flag.
  typedef struct packed {
    logic switches;
    logic restart;
    logic first;
    logic last;
    logic high;
  } vector_flags_t;
endpackage
