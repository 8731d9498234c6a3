/* One section, so that the flat binary also holds the zeroed variables. */
ENTRY(start)
SECTIONS {
  .all 0 : { *(.start) *(.text* .rodata* .srodata* .data* .sdata* .sbss* .bss*) }
  /DISCARD/ : { *(.eh_frame) }
}
