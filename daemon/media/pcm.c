/* A clip is decoded into a memory mapping of its own. A mapping grows without copying, costs only the pages
 * that are written, and always goes back to the system when it is freed, which memory from malloc may not. A
 * small clip is then moved to the heap, so that it can share a page with others. */
#include "daemon/media/pcm.h"

#include "daemon/decode/byte_range.h"
#include "daemon/decode/samples.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STEP_SAMPLES = 8192,
    MAPPED_FROM_BYTES = 128 * 1024,
};

_Static_assert(STEP_SAMPLES * sizeof(float) <= MAPPED_FROM_BYTES, "doubling a mapping makes room for a step");

struct load {
    struct decoder *decoder;
    const struct pcm_budget *budget;
    uint8_t *mapping;
    size_t capacity;
    size_t bytes; /* This many have been written, and taken from the budget. */
};

static bool no_memory(const struct load *load, struct fault *fault)
{
    return fault_set(fault, FAULT_NO_MEMORY, NAME_PREFIX "out of memory", decoder_name(load->decoder));
}

static bool resize(struct load *load, size_t capacity, struct fault *fault)
{
    void *mapping = load->mapping
                        ? mremap(load->mapping, load->capacity, capacity, MREMAP_MAYMOVE)
                        : mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return no_memory(load, fault);
    load->mapping = mapping;
    load->capacity = capacity;
    return true;
}

/* The budget is asked for no more than has been decoded, so a clip that just fits is never refused. */
static bool append(struct load *load, const float *samples, size_t count, struct fault *fault)
{
    int sample_bytes = decoder_sample_bytes(load->decoder);
    size_t bytes = count * (size_t)sample_bytes;
    if (bytes > load->capacity - load->bytes && !resize(load, 2 * load->capacity, fault))
        return false;
    struct fault refusal;
    if (!load->budget->take(load->budget->owner, (int64_t)bytes, &refusal))
        return fault_set(fault, refusal.code, NAME_PREFIX "%s", decoder_name(load->decoder), refusal.message);
    samples_pack(samples, count, sample_bytes, load->mapping + load->bytes);
    load->bytes += bytes;
    return true;
}

static bool decode_all(struct load *load, struct fault *fault)
{
    float samples[STEP_SAMPLES];
    int channels = decoder_format(load->decoder)->channels;
    for (;;) {
        if (load->budget->cancelled && atomic_load(load->budget->cancelled))
            return fault_set(fault, FAULT_STATE, NAME_PREFIX "the load was cancelled",
                             decoder_name(load->decoder));
        int64_t frames = decoder_read(load->decoder, samples, STEP_SAMPLES / channels);
        if (frames == 0)
            return !decoder_failed(load->decoder, fault);
        if (!append(load, samples, (size_t)(frames * channels), fault))
            return false;
    }
}

/* Trims the mapping, or moves a small clip to the heap, and returns the samples. On failure it returns NULL
 * and leaves the mapping as it was. */
static void *shrink_to_fit(struct load *load, struct fault *fault)
{
    if (load->bytes >= MAPPED_FROM_BYTES)
        return resize(load, load->bytes, fault) ? load->mapping : NULL;
    void *samples = load->bytes && load->mapping ? malloc(load->bytes) : NULL;
    if (!samples) {
        no_memory(load, fault);
        return NULL;
    }
    memcpy(samples, load->mapping, load->bytes);
    munmap(load->mapping, load->capacity);
    return samples;
}

bool pcm_load(struct pcm *pcm, struct decoder *decoder, const struct pcm_budget *budget, struct fault *fault)
{
    *pcm = (struct pcm){0};
    struct load load = {.decoder = decoder, .budget = budget};
    if (!resize(&load, MAPPED_FROM_BYTES, fault))
        return false;
    void *samples = decode_all(&load, fault) ? shrink_to_fit(&load, fault) : NULL;
    if (!samples) {
        struct fault unused;
        munmap(load.mapping, load.capacity);
        budget->take(budget->owner, -(int64_t)load.bytes, &unused);
        return false;
    }
    *pcm = (struct pcm){.format = *decoder_format(decoder),
                        .sample_bytes = decoder_sample_bytes(decoder),
                        .samples = samples,
                        .bytes = load.bytes};
    return true;
}

/* free() does not return a block's pages to the system while the blocks around it are in use. */
static void drop_whole_pages(uint8_t *block, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t lead = (page - (uintptr_t)block % page) % page;
    if (bytes >= lead + page)
        madvise(block + lead, (bytes - lead) / page * page, MADV_DONTNEED);
}

void pcm_finish(struct pcm *pcm)
{
    if (!pcm->samples)
        return;
    if (pcm->bytes >= MAPPED_FROM_BYTES) {
        munmap(pcm->samples, pcm->bytes);
    } else {
        drop_whole_pages(pcm->samples, pcm->bytes);
        free(pcm->samples);
    }
    pcm->samples = NULL;
}

void pcm_read(const struct pcm *pcm, int64_t first, int64_t frames, float *samples)
{
    int channels = pcm->format.channels;
    const uint8_t *packed = (const uint8_t *)pcm->samples + first * channels * pcm->sample_bytes;
    samples_unpack(packed, (size_t)(frames * channels), pcm->sample_bytes, samples);
}
