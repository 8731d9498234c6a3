{% set buses = {
  "s_axi_awvalid": "PROTOCOL AXI4LITE",
  "m_axi_awvalid": "PROTOCOL AXI4, SUPPORTS_NARROW_BURST 0, MAX_BURST_LENGTH %d, NUM_READ_OUTSTANDING %d, NUM_WRITE_OUTSTANDING %d" % (burst_beats, bursts, bursts),
} %}
{% set signals = {
  "aclk": ("clock:1.0 aclk CLK", "ASSOCIATED_BUSIF s_axi:m_axi, ASSOCIATED_RESET aresetn"),
  "aresetn": ("reset:1.0 aresetn RST", "POLARITY ACTIVE_LOW"),
  "irq": ("interrupt:1.0 irq INTERRUPT", "SENSITIVITY LEVEL_HIGH"),
} %}
{% macro declare(direction, width, pin) %}
{% if pin in signals %}
    (* X_INTERFACE_INFO = "xilinx.com:signal:{{ signals[pin][0] }}" *)
    (* X_INTERFACE_PARAMETER = "{{ signals[pin][1] }}" *)
{% elif pin[1:6] == "_axi_" %}
    (* X_INTERFACE_INFO = "xilinx.com:interface:aximm:1.0 {{ pin[:5] }} {{ pin[6:] | upper }}" *)
{% endif %}
{% if pin in buses %}
    (* X_INTERFACE_PARAMETER = "{{ buses[pin] }}" *)
{% endif %}
    {{ direction }} wire {{ "[%d:0] " % (width - 1) if width > 1 }}{{ pin }}
{%- endmacro %}
// Dovela in plain Verilog, with the port names and attributes from which a block-design tool infers
// its AXI interfaces. It adds no logic. Scan mode is tied off, since an FPGA has no scan test.
module {{ name }} #(
{% for parameter, width, value in parameters %}
    parameter [{{ width - 1 }}:0] {{ parameter }} = {{ width }}'b{{ "{:0{}b}".format(value, width) }}{{ "," if not loop.last }}
{% endfor %}
) (
{% for port in ports if port.name != scan_mode %}
{{ declare(port.direction, port.width, port.axi_name) }},
{% endfor %}
    // The registers answer an access whatever its protection.
    // verilator lint_off UNUSEDSIGNAL
{% for port in ignored %}
{{ declare(port.direction, port.width, port.name) }}{{ "," if not loop.last }}
{% endfor %}
    // verilator lint_on UNUSEDSIGNAL
);
  {{ top }} #(
{% for parameter, _, _ in parameters %}
      .{{ parameter }}({{ parameter }}){{ "," if not loop.last }}
{% endfor %}
  ) u_dovela (
{% for port in ports %}
      .{{ port.name }}({{ "1'b0" if port.name == scan_mode else port.axi_name }}){{ "," if not loop.last }}
{% endfor %}
  );
endmodule
