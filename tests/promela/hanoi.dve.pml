/* The twin of models/hanoi.dve. */

#define TOP(p) (peg[p] & -peg[p])
#define MOVE(p, q) d_step { peg[p] && (!peg[q] || TOP(p) < TOP(q)); peg[q] = peg[q] | TOP(p); peg[p] = peg[p] ^ TOP(p) }

byte peg[3] = {127, 0, 0};

active proctype Monk() {
    do
    :: MOVE(0, 1) :: MOVE(0, 2)
    :: MOVE(1, 0) :: MOVE(1, 2)
    :: MOVE(2, 0) :: MOVE(2, 1)
    od
}
