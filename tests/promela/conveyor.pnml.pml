/* The twin of models/conveyor.pnml. */

#define PASS(p, q) d_step { pallets[p] > 0; pallets[p]--; pallets[q]++ }

byte pallets[5] = {20, 0, 0, 0, 0};

active proctype Net() {
    do
    :: PASS(0, 1) :: PASS(1, 2) :: PASS(2, 3) :: PASS(3, 4) :: PASS(4, 0)
    od
}
