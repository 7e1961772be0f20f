#!/bin/sh
# Spin as a tool of `spelunk bench`: StateSpace and ReachabilityDeadlock of DVE models, through the Promela export.
# Arguments go to the C compiler, such as -DCOLLAPSE. It needs `spin` and `cc`.
set -eu

give_up() {
    echo "$1" >&2
    echo CANNOT_COMPUTE
    exit
}

decline() {
    echo DO_NOT_COMPETE
    exit
}

# The number in front of $1. Spin rounds one of more than eight digits, which then counts as unknown.
figure() {
    sed -n "s/^ *\([0-9][0-9]*\) $1.*/\1/p" report | grep . || echo 0
}

[ -f model.dve ] || decline
case $BK_EXAMINATION in
    StateSpace) search=-E ;;
    ReachabilityDeadlock) search= ;;
    *) decline ;;
esac

"$SPELUNK" export model.dve --to promela -o model.pml || give_up "Promela cannot express this model"
# With a property process the product is to be counted, and Spin counts otherwise.
if [ "$BK_EXAMINATION" = StateSpace ] && grep -q '^never {' model.pml; then decline; fi
spin -DNO_ASSERTIONS -a model.pml >&2
cc -O2 -w -fwrapv -DSAFETY -DNOREDUCE -DNOCLAIM -DNOFAIR -DVECTORSZ=16384 -DMEMLIM="$BK_MEMORY_CONFINEMENT" "$@" pan.c -o pan

# A search that its stack cuts off proves nothing. With -b that is an error, and the next one gets a larger stack.
depth=100000
while ./pan -n -b -m$depth $search >report && grep -q 'depth limit reached' report; do
    depth=$((depth * 10))
done
cat report >&2

if grep -q '^pan:1: invalid end state' report; then
    echo "FORMULA ReachabilityDeadlock TRUE TECHNIQUES EXPLICIT"
elif ! grep -q 'errors: 0$' report || ! grep -q '^Full statespace search' report || grep -q 'not completed' report; then
    give_up "the search was not exhaustive: the model has a fault, memory ran out, or the store is lossy"
elif [ "$BK_EXAMINATION" = ReachabilityDeadlock ]; then
    echo "FORMULA ReachabilityDeadlock FALSE TECHNIQUES EXPLICIT"
else
    states=$(figure 'states, stored')
    [ "$states" -gt 0 ] || states=-1
    echo "STATE_SPACE STATES $states TECHNIQUES EXPLICIT"
    # Spin counts the arrival in the initial state as a transition.
    echo "STATE_SPACE TRANSITIONS $(($(figure 'transitions (=') - 1)) TECHNIQUES EXPLICIT"
fi
