#include "daemon/mixer/submix.h"

#include <stdlib.h>
#include <string.h>

/* One for each connection, and the shared one. */
enum { MAX_SUBMIXES = MAX_CONNECTIONS + 1 };

struct submixes {
    const struct mixer_config *config;
    struct list in_use, free;
    int created;
    int kept_samples, block_samples;
    size_t samples_each; /* Each submix has this many of `samples`, for itself and its direct sum. */
    float *samples;
    struct submix *by_world[MAX_CONNECTIONS]; /* A world's `index` finds its entry. */
    struct submix all[MAX_SUBMIXES];
};

static struct submix *take(struct submixes *submixes, struct world *world)
{
    struct submix *submix;
    if (!list_is_empty(&submixes->free)) {
        submix = CONTAINER(submixes->free.previous, struct submix, link);
        list_remove(&submix->link);
    } else if (submixes->created < MAX_SUBMIXES) {
        submix = &submixes->all[submixes->created++];
    } else {
        return NULL;
    }
    float *samples = submixes->samples + (size_t)(submix - submixes->all) * submixes->samples_each;
    memset(samples, 0, submixes->samples_each * sizeof(float));
    *submix = (struct submix){.world = world,
                              .name_key = world ? world->name_key : 0,
                              .samples = samples,
                              .limiter = LIMITER_AT_REST};
    direct_sum_init(&submix->direct_sum, submixes->config,
                    samples + submixes->kept_samples + submixes->block_samples);
    list_init(&submix->link);
    list_append(&submixes->in_use, &submix->link);
    return submix;
}

struct submixes *submixes_open(const struct mixer_config *config)
{
    struct submixes *submixes = calloc(1, sizeof *submixes);
    if (!submixes)
        return NULL;
    submixes->config = config;
    list_init(&submixes->in_use);
    list_init(&submixes->free);
    submixes->kept_samples = mixer_lookahead_frames(config->rate) * config->channels;
    submixes->block_samples = config->block_frames * config->channels;
    submixes->samples_each =
        (size_t)(submixes->kept_samples + submixes->block_samples) + direct_sum_samples(config);
    submixes->samples = calloc(MAX_SUBMIXES, submixes->samples_each * sizeof(float));
    if (!submixes->samples) {
        free(submixes);
        return NULL;
    }
    list_remove(&take(submixes, NULL)->link);
    return submixes;
}

void submixes_close(struct submixes *submixes)
{
    if (submixes)
        free(submixes->samples);
    free(submixes);
}

struct list *submixes_in_use(struct submixes *submixes)
{
    return &submixes->in_use;
}

const struct submix *submixes_shared(const struct submixes *submixes)
{
    return &submixes->all[0];
}

struct submix *submixes_take_shared(struct submixes *submixes)
{
    list_join(&submixes->in_use, &submixes->all[0].link);
    return &submixes->all[0];
}

struct submix *submixes_find(const struct submixes *submixes, const struct world *world)
{
    return submixes->by_world[world->index];
}

struct submix *submixes_take(struct submixes *submixes, struct world *world)
{
    if (!submixes->by_world[world->index])
        submixes->by_world[world->index] = take(submixes, world);
    return submixes->by_world[world->index];
}

void submixes_forget(struct submixes *submixes, const struct world *world)
{
    if (submixes->by_world[world->index])
        submixes->by_world[world->index]->world = NULL;
    submixes->by_world[world->index] = NULL;
}

void submixes_begin_block(struct submixes *submixes)
{
    LIST_EACH (link, &submixes->in_use) {
        float *samples = submix_of(link)->samples;
        memmove(samples, samples + submixes->block_samples, (size_t)submixes->kept_samples * sizeof(float));
        memset(samples + submixes->kept_samples, 0, (size_t)submixes->block_samples * sizeof(float));
    }
}

float *submix_block(const struct submix *submix, const struct mixer_config *config)
{
    return submix->samples + mixer_lookahead_frames(config->rate) * config->channels;
}

static bool is_silent(const struct submixes *submixes, const struct submix *submix)
{
    return !(submix->world && submix->world->real_count) && !submix_loopback_count(submix) &&
           direct_sum_is_silent(&submix->direct_sum) &&
           limiter_peak(submix->samples, submixes->kept_samples + submixes->block_samples) == 0;
}

void submixes_free_silent(struct submixes *submixes, bool at_once)
{
    LIST_EACH (link, &submixes->in_use) {
        struct submix *submix = submix_of(link);
        bool at_rest = submix->meter == 0 && limiter_is_at_rest(&submix->limiter);
        if (!(at_once || at_rest || !submix->world) || !is_silent(submixes, submix))
            continue;
        if (submix->world)
            submixes_forget(submixes, submix->world);
        submix->limiter = LIMITER_AT_REST;
        submix->meter = 0;
        list_remove(link);
        if (submix != submixes_shared(submixes))
            list_append(&submixes->free, link);
    }
}
