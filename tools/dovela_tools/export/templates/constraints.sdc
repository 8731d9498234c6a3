# Timing constraints for {{ module }} as a block on its own. Edit the numbers to suit your system:
# exporting again keeps this file once you have changed it.

{% if wrapped %}
# The clock's period in ns.
set period 13.333
{% else %}
# The clock's period, in the cell library's unit of time. This is 500 MHz if that unit is 1 ns.
set period 2.0
# 0 times the chip at work, and 1 times it in scan test.
set scan_mode 0
{% endif %}
# The most time that the system uses before an input, and after an output.
set outside [expr {0.4 * $period}]

# There is one clock, and no false or multicycle path.
create_clock -name {{ clock }} -period $period [get_ports {{ clock }}]
{% if not wrapped %}
set_clock_uncertainty -setup [expr {0.05 * $period}] [get_clocks {{ clock }}]

set_case_analysis $scan_mode [get_ports {{ scan_mode }}]
{% endif %}

# The reset is synchronous, so both of its edges are timed like any other input's.
{% for direction, names in patterns.items() %}
set {{ direction }}s [get_ports {
{{ names | join(" ") | wordwrap(96) | indent(2, first=True) }}
}]
set_{{ direction }}_delay -clock {{ clock }} -max $outside ${{ direction }}s
set_{{ direction }}_delay -clock {{ clock }} -min 0 ${{ direction }}s
{% if not loop.last %}

{% endif %}
{% endfor %}
