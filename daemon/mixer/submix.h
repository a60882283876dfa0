/* A submix is one client's sound before it joins the mix: the output of its loopback devices and of its
 * direct sum, followed by its own limiter and meter. A client has one only while it sounds. The mixer's files
 * share this record. Audio thread. */
#pragma once

#include "daemon/mixer/direct_sum.h"
#include "daemon/mixer/limiter.h"
#include "daemon/mixer/loopback.h"

struct submix {
    struct list link;
    /* This is NULL for the shared submix, and for one whose client has gone while its sound fades out. */
    struct world *world;
    uint64_t name_key; /* This is the world's, and outlasts it. */

    /* The index is the device's mode. Two are in use while the client changes its mode.
     * placement.h fills these in. */
    struct loopback *loopbacks[LOOPBACK_MODES];
    bool shares; /* The voices that need OpenAL play in the shared submix. */
    struct direct_sum direct_sum;

    /* These are the last frames of the block before, as many as the look-ahead, and then the newest block. */
    float *samples;
    struct limiter limiter;
    float window_peak; /* This is the largest sample of the limiter's window, before its gain. */
    float meter;
};

static inline struct submix *submix_of(struct list *link)
{
    return CONTAINER(link, struct submix, link);
}

static inline int submix_loopback_count(const struct submix *submix)
{
    int count = 0;
    for (int mode = 0; mode < LOOPBACK_MODES; mode++)
        count += submix->loopbacks[mode] != NULL;
    return count;
}

/* All the submixes. Their memory is reserved at the start, and is touched only when one is used. */
struct submixes;

/* Returns NULL when memory has run out. */
struct submixes *submixes_open(const struct mixer_config *config);
void submixes_close(struct submixes *submixes);

/* Lists the submixes that are in use, by their `link`. */
struct list *submixes_in_use(struct submixes *submixes);
/* The shared submix belongs to no client. submixes_take_shared also puts it in use, until it falls silent. */
const struct submix *submixes_shared(const struct submixes *submixes);
struct submix *submixes_take_shared(struct submixes *submixes);
/* Returns NULL if the world has no submix. */
struct submix *submixes_find(const struct submixes *submixes, const struct world *world);
/* Returns the world's submix, and gives it one if it has none. That fails, with NULL, only while the last one
 * is still fading out for a client that has gone. */
struct submix *submixes_take(struct submixes *submixes, struct world *world);
/* Nothing refers to the world afterwards. */
void submixes_forget(struct submixes *submixes, const struct world *world);

/* Makes room for a new block in every submix. The block starts out silent. */
void submixes_begin_block(struct submixes *submixes);
/* Returns where the newest block is in `samples`. */
float *submix_block(const struct submix *submix, const struct mixer_config *config);
/* Frees the submixes that are silent, once their meters and limiters have come to rest. With `at_once`, it
 * does not wait for those. */
void submixes_free_silent(struct submixes *submixes, bool at_once);
