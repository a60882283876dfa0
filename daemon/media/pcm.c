#include "daemon/media/pcm.h"

#include "daemon/decode/samples.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t next_serial(void)
{
    static uint64_t last;
    return ++last;
}

static size_t offset_of_frame(const struct pcm *pcm, int64_t frame)
{
    return (size_t)(frame * pcm->channels * pcm->sample_bytes);
}

void pcm_write(const struct pcm *pcm, int64_t first, const void *samples, size_t bytes)
{
    void *copy = memcpy((char *)pcm->samples + offset_of_frame(pcm, first), samples, bytes);
    if (pcm->sample_bytes == sizeof(float))
        samples_clamp(copy, bytes / sizeof(float));
}

bool pcm_copy(struct pcm *pcm, const void *samples)
{
    pcm->serial = next_serial();
    if ((pcm->samples = malloc(pcm->bytes)))
        pcm_write(pcm, 0, samples, pcm->bytes);
    return pcm->samples != NULL;
}

static int make_memfd(size_t bytes)
{
    int memfd = memfd_create("foley-clip", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (memfd < 0 ||
        (ftruncate(memfd, (off_t)bytes) == 0 && fcntl(memfd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0))
        return memfd;
    close(memfd);
    return -1;
}

/* A shared mapping would keep the memfd from being sealed against writes. On Linux, a private mapping that is
 * never written shows every change to its file too. */
bool pcm_map(struct pcm *pcm, int *memfd)
{
    void *samples = (*memfd = make_memfd(pcm->bytes)) >= 0
                        ? mmap(NULL, pcm->bytes, PROT_READ, MAP_PRIVATE, *memfd, 0)
                        : mmap(NULL, pcm->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pcm->serial = next_serial();
    pcm->is_mapped = samples != MAP_FAILED;
    pcm->samples = pcm->is_mapped ? samples : NULL;
    return pcm->is_mapped;
}

void pcm_prefault(const struct pcm *pcm, int64_t first, int64_t frames)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), start = offset_of_frame(pcm, first) / page * page;
    madvise((char *)pcm->samples + start, offset_of_frame(pcm, first + frames) - start, MADV_POPULATE_READ);
}

bool pcm_seal(const struct pcm *pcm, int memfd, int64_t frames)
{
    size_t used = offset_of_frame(pcm, frames);
    if (used < pcm->bytes)
        fallocate(memfd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)used, (off_t)(pcm->bytes - used));
    return fcntl(memfd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SEAL) == 0;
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
    if (pcm->is_mapped) {
        munmap(pcm->samples, pcm->bytes);
    } else {
        drop_whole_pages(pcm->samples, pcm->bytes);
        free(pcm->samples);
    }
    pcm->samples = NULL;
}

void pcm_read(const struct pcm *pcm, int64_t first, int64_t frames, float *samples)
{
    size_t count = (size_t)(frames * pcm->channels);
    samples_unpack((const char *)pcm->samples + offset_of_frame(pcm, first), count, pcm->sample_bytes,
                   samples);
    if (pcm->is_unchecked)
        samples_clamp(samples, count);
}

void pcm_prefetch(const struct pcm *pcm, int64_t first, int64_t frames)
{
    for (size_t at = offset_of_frame(pcm, first); at < offset_of_frame(pcm, first + frames); at += 64)
        __builtin_prefetch((const char *)pcm->samples + at);
}
