/* Loads a library from `spelunk compile`, and counts its states breadth first.
 *
 *     spelunk header > spelunk.h && cc -I. count.c -ldl -o count && ./count ./model.so
 */
#include <dlfcn.h>
#include <spelunk.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 256 };

/* The states in the order in which they were found, which is also the queue, and a table of their numbers from 1. */
static uint64_t *states;
static size_t *table, count, slots, words;

static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void *resize(void *memory, size_t bytes) {
    memory = realloc(memory, bytes + 1);
    if (!memory) fail("out of memory");
    return memory;
}

static size_t *find(const uint64_t *state) {
    uint64_t hash = 0;
    for (size_t word = 0; word < words; word++) hash = ((hash ^ state[word]) * 0x9e3779b97f4a7c15u) ^ hash >> 29;
    for (size_t slot = (hash >> 20) % slots;; slot = (slot + 1) % slots)
        if (!table[slot] || !memcmp(states + (table[slot] - 1) * words, state, 8 * words)) return &table[slot];
}

static void add(const uint64_t *state) {
    if (2 * count >= slots) {
        slots = 2 * slots + 1023;
        states = resize(states, 8 * words * slots);
        table = memset(resize(table, sizeof *table * slots), 0, sizeof *table * slots);
        for (size_t number = 0; number < count; number++) *find(states + number * words) = number + 1;
    }
    size_t *slot = find(state);
    if (!*slot) {
        memcpy(states + count * words, state, 8 * words);
        *slot = ++count;
    }
}

static void make_room(SpelunkBatch *batch) {
    batch->capacity = 2 * batch->capacity + 1024;
    batch->targets = resize(batch->targets, 8 * words * batch->capacity);
    batch->edges = resize(batch->edges, sizeof *batch->edges * batch->capacity);
    batch->bindings = resize(batch->bindings, sizeof *batch->bindings * batch->capacity);
}

int main(int argc, char **argv) {
    if (argc != 2) fail("usage: count ./LIBRARY");
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library) fail(dlerror());
    const char *manifest = dlsym(library, "spelunk_manifest");
    if (!manifest || strncmp(manifest, SPELUNK_MANIFEST_START, strlen(SPELUNK_MANIFEST_START)))
        fail("the library has another interface");
    const SpelunkShape *shape = dlsym(library, "spelunk_shape");
    SpelunkSuccessors successors = (SpelunkSuccessors)dlsym(library, "spelunk_successors");
    words = shape->words;

    /* There are no skip sets, so every row is past their end. */
    uint32_t skip_rows[BATCH] = {0}, degrees[BATCH];
    uint64_t no_sets, transitions = 0, deadlocks = 0;
    SpelunkBatch batch = {.skip_rows = skip_rows, .degrees = degrees, .skip_sets = &no_sets};
    batch.scratch = resize(NULL, 8 * (size_t)shape->scratch_words);
    make_room(&batch);

    add(shape->initial);
    for (size_t next = 0; next < count;) {
        batch.states = states + next * words;
        batch.count = count - next < BATCH ? count - next : BATCH;
        SpelunkExpansion done = successors(&batch);
        if (done.status == SPELUNK_FAULT) fail("the model has a run-time fault");
        if (done.status == SPELUNK_OUTGROWN) fail("a place has outgrown its width");
        if (done.states == 0) {
            make_room(&batch);
            continue;
        }
        for (uint32_t state = 0; state < done.states; state++) deadlocks += degrees[state] == 0;
        for (uint32_t edge = 0; edge < done.edges; edge++) add(batch.targets + edge * words);
        transitions += done.edges;
        next += done.states;
    }
    printf("%zu states, %llu transitions, %llu deadlocks\n", count, (unsigned long long)transitions,
           (unsigned long long)deadlocks);
    return 0;
}
