/* The C interface of spelunk's compiled models, version 1. It needs C99 or C++11.
 *
 * The first half is for programs that call a library from `spelunk compile`. The second is for writing a model by hand.
 *
 * A state is `words` 64-bit words, and its unused bits are zero. No pointer may be null. The functions keep no state, so
 * threads may call them at once, each with its own buffers.
 */
#ifndef SPELUNK_H
#define SPELUNK_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPELUNK_ABI_VERSION 1
/* How the manifest of a library with this interface starts. */
#define SPELUNK_MANIFEST_START "spelunk-abi 1\n"
/* As a command, a step of the property alone. As a row of `skip_sets`, none. */
#define SPELUNK_NO_COMMAND UINT32_MAX
/* So many entries after the last edge, within `capacity`, may be overwritten. */
#define SPELUNK_EDGE_SLACK 8

typedef struct {
    uint32_t words;
    uint32_t bits;              /* in use; in a state of one word they are the lowest */
    uint32_t middle;            /* the bit at which a state divides best */
    uint32_t commands;          /* commands are numbered below this */
    uint32_t scratch_words;     /* the size of `scratch` in every call */
    const uint64_t *initial;
} SpelunkShape;

typedef struct {
    uint32_t parent;            /* the position of its source in the batch */
    uint32_t command;
} SpelunkEdge;

typedef struct {
    const uint64_t *states;     /* `count` states */
    const uint32_t *skip_rows;  /* for each, its row of `skip_sets`; a row past the end skips nothing */
    uint32_t *degrees;          /* out: for each, its number of steps, skipped ones included */
    size_t count;
    const uint64_t *skip_sets;  /* commands to count but not fire: rows of one bit each, padded to whole words */
    size_t skip_words;          /* the size of all rows together */
    uint64_t *targets;          /* out: room for `capacity` states, which come in the order of their parents */
    SpelunkEdge *edges;         /* out: where each came from */
    uint32_t *bindings;         /* out: in a product, the property's edge that each took */
    size_t capacity;
    uint64_t *scratch;
} SpelunkBatch;

enum {
    SPELUNK_DONE = 0,           /* the whole batch is expanded */
    SPELUNK_FULL = 1,           /* the next state's successors do not fit; if `states` is 0, call again with more room */
    SPELUNK_FAULT = 2,          /* the model has a run-time fault */
    SPELUNK_OUTGROWN = 3        /* a place of a net has outgrown the width that was guessed for it */
};

typedef struct {
    uint32_t status;
    uint32_t states;            /* how many were expanded; after a fault or an overflow, the position of the culprit */
    uint32_t edges;             /* how many successors were written; none count after a fault or an overflow */
} SpelunkExpansion;

/* For spelunk's own use: which probes a library has is not part of this interface. */
typedef struct {
    uint32_t state;             /* a position among the states */
    uint32_t probe;
    uint32_t deadlock;          /* not zero if the state has no step */
    uint32_t fault;             /* out: not zero if the probe faults */
    int64_t value;              /* out */
} SpelunkQuery;

/* What a library exports. */
extern const char spelunk_manifest[];
extern const SpelunkShape spelunk_shape;
SpelunkExpansion spelunk_successors(const SpelunkBatch *batch);
void spelunk_evaluate(const uint64_t *states, size_t count, SpelunkQuery *queries, size_t query_count, uint64_t *scratch);

/* For `dlsym`. */
typedef SpelunkExpansion (*SpelunkSuccessors)(const SpelunkBatch *batch);

/* Writing a model by hand. */

/* The steps from one state. Its fields are private. */
typedef struct {
    const SpelunkBatch *batch;
    const uint64_t *source, *skipped;
    uint32_t words, commands, parent, degree;
    size_t edges;
} SpelunkSteps;

/* Calls `spelunk_step` for each step from `state`, and returns 0, or anything else for a run-time fault. It may be called
 * on several threads at once, and more than once for a state, and must give the same steps each time. */
typedef int (*SpelunkModel)(const uint64_t *state, SpelunkSteps *steps);

/* Adds a step by `command`. Returns a copy of the source, to be changed into the target before the next call. */
static inline uint64_t *spelunk_step(SpelunkSteps *steps, uint32_t command) {
    uint64_t *target = steps->batch->scratch;
    steps->degree++;
    if (!(steps->skipped && command < steps->commands && steps->skipped[command / 64] >> command % 64 & 1)) {
        if (steps->edges < steps->batch->capacity) {
            steps->batch->edges[steps->edges].parent = steps->parent;
            steps->batch->edges[steps->edges].command = command;
            target = steps->batch->targets + steps->edges * steps->words;
        }
        steps->edges++;
    }
    return (uint64_t *)memcpy(target, steps->source, steps->words * sizeof *target);
}

/* `spelunk_successors` for a `model` whose `scratch_words` are at least its `words`. */
static inline SpelunkExpansion spelunk_expand(SpelunkModel model, const SpelunkShape *shape, const SpelunkBatch *batch) {
    SpelunkExpansion done = {SPELUNK_DONE, 0, 0};
    size_t row_words = ((size_t)shape->commands + 63) / 64;
    for (; done.states < batch->count; done.states++) {
        size_t row = batch->skip_rows[done.states] * row_words;
        const uint64_t *source = batch->states + (size_t)done.states * shape->words;
        const uint64_t *skipped = row + row_words <= batch->skip_words ? batch->skip_sets + row : NULL;
        SpelunkSteps steps = {batch, source, skipped, shape->words, shape->commands, done.states, 0, done.edges};
        if (model(source, &steps) != 0) {
            done.status = SPELUNK_FAULT;
            done.edges = 0;
            break;
        } else if (steps.edges > batch->capacity) {
            done.status = SPELUNK_FULL;
            break;
        }
        batch->degrees[done.states] = steps.degree;
        done.edges = (uint32_t)steps.edges;
    }
    return done;
}

/* Defines all that a library exports. `model` is a `SpelunkModel`, `initial` a constant array of `uint64_t` that is the
 * initial state, and commands are numbered below `commands`. */
#define SPELUNK_MODEL(model, initial, commands)                                                                     \
    const SpelunkShape spelunk_shape = {                                                                            \
        sizeof(initial) / 8, 8 * sizeof(initial), 4 * sizeof(initial), (commands), sizeof(initial) / 8, (initial)}; \
    SpelunkExpansion spelunk_successors(const SpelunkBatch *batch) {                                                \
        return spelunk_expand((model), &spelunk_shape, batch);                                                      \
    }                                                                                                               \
    void spelunk_evaluate(const uint64_t *states, size_t count, SpelunkQuery *queries, size_t query_count,          \
                          uint64_t *scratch) {                                                                      \
        (void)states, (void)count, (void)scratch;                                                                   \
        while (query_count > 0) queries[--query_count].fault = 1;                                                   \
    }                                                                                                               \
    const char spelunk_manifest[] = SPELUNK_MANIFEST_START "target any\nfeatures\n\nhandwritten\n"

#ifdef __cplusplus
}
#endif

#endif
