// A Yosys techmap rule: each assertion is also assumed in the first STEPS clocks. From a free
// initial state, a bounded check of one clock more is then the step of k-induction.
(* techmap_celltype = "$assert" *)
module induction_step (
    input A,
    input EN
);
  reg [`STEPS-1:0] early = {`STEPS{1'b1}};

  always @($global_clock) early <= early >> 1;

  \$assume u_hypothesis (
      .A (A),
      .EN(EN && early[0])
  );

  \$assert _TECHMAP_REPLACE_ (
      .A (A),
      .EN(EN)
  );
endmodule
