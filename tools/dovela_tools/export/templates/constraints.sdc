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
# The part of a period that the system uses before an input, and after an output.
set outside [expr {0.4 * $period}]

# There is one clock, and no false or multicycle path.
create_clock -name {{ clock }} -period $period [get_ports {{ clock }}]
{% if not wrapped %}
set_clock_uncertainty -setup [expr {0.05 * $period}] [get_clocks {{ clock }}]

set_case_analysis $scan_mode [get_ports {{ scan_mode }}]
{% endif %}

# The reset is synchronous, so both of its edges are timed like any other input's.
set_input_delay -clock {{ clock }} $outside [get_ports {{ reset }}]
{% for direction, names in patterns.items() %}

{% for name in names %}
set_{{ direction }}_delay -clock {{ clock }} $outside [get_ports {{ "{" ~ name ~ "}" }}]
{% endfor %}
{% endfor %}
