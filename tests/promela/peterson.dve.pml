/* The twin of models/peterson.dve. */

byte flag[2], turn;

active [2] proctype P() {
idle:     flag[_pid] = 1;
ask:      turn = 1 - _pid;
wait:     !flag[1 - _pid] || turn == _pid;
critical: flag[_pid] = 0;
          goto idle
}
