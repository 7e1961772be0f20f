/* A stack of N pancakes, in which a step turns the top k over. Every order is reached, by N - 1 steps from each.
 *
 * So there are N! states.
 */
#include <spelunk.h>

#ifndef N
#define N 8
#endif

/* Four bits for each pancake, from the top. */
static const uint64_t initial[1] = {0xfedcba9876543210};

static int flip(const uint64_t *state, SpelunkSteps *steps) {
    for (unsigned count = 2; count <= N; count++) {
        uint64_t *target = spelunk_step(steps, count - 2);
        for (unsigned from = 0, to = count - 1; from < count; from++, to--) {
            target[0] &= ~(UINT64_C(15) << 4 * to);
            target[0] |= (state[0] >> 4 * from & 15) << 4 * to;
        }
    }
    return 0;
}

SPELUNK_MODEL(flip, initial, N - 1);
