#include "daemon/media/clip_chain.h"

#include <string.h>
#include <sys/param.h>

static const struct chain_link *link_at(const struct clip_chain *chain, uint64_t number)
{
    return &chain->links[number % CHAIN_LINKS];
}

bool clip_chain_is_full(const struct clip_chain *chain)
{
    return chain->added - chain->removed == CHAIN_LINKS;
}

int64_t clip_chain_end(const struct clip_chain *chain)
{
    return chain->added ? link_at(chain, chain->added - 1)->end : 0;
}

void clip_chain_add(struct clip_chain *chain, const struct pcm *pcm, int64_t first, int64_t frames,
                    void *owner)
{
    int64_t zero = clip_chain_end(chain) - first;
    chain->links[chain->added % CHAIN_LINKS] = (struct chain_link){pcm, zero, zero + frames, owner};
    chain->added++;
}

void *clip_chain_remove(struct clip_chain *chain, int64_t played)
{
    if (chain->removed == chain->added || link_at(chain, chain->removed)->end >= played)
        return NULL;
    return link_at(chain, chain->removed++)->owner;
}

void clip_chain_pass(struct clip_chain *chain, int64_t played)
{
    while (link_at(chain, chain->passed)->end < played)
        chain->passed++;
}

/* Returns the number of the first link that ends after `place`. */
static uint64_t find(const struct clip_chain *chain, int64_t place)
{
    uint64_t low = chain->passed, high = chain->added - 1;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (link_at(chain, middle)->end > place)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void clip_chain_read(const struct clip_chain *chain, int64_t place, int64_t frames, float *samples)
{
    for (uint64_t number = find(chain, place); frames > 0; number++) {
        const struct chain_link *link = link_at(chain, number);
        int channels = link->pcm->channels;
        int64_t run = MIN(link->end - place, frames), silent = MIN(MAX(link->zero - place, 0), run);
        memset(samples, 0, (size_t)(silent * channels) * sizeof(float));
        if (silent < run)
            pcm_read(link->pcm, place + silent - link->zero, run - silent, samples + silent * channels);
        place += run;
        frames -= run;
        samples += run * channels;
    }
}
