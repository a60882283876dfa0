#include "client-lib/src/model/loaded/store.h"

#include "client-lib/src/model/base/arguments.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Ranges start on pages of their own, because only whole pages can be given back. */
enum { ALIGNMENT = 4096 };

void store_init(struct store *store)
{
    *store = (struct store){.fd = -1};
}

void store_finish(struct store *store)
{
    if (store->fd >= 0)
        close(store->fd);
}

static int64_t padded(int64_t length)
{
    return (length / ALIGNMENT + 1) * ALIGNMENT;
}

bool store_reserve(struct store *store, int64_t length, int64_t *start)
{
    /* Writing past this limit would raise SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)(store->end + length) > limit.rlim_cur)
        return FAIL(QUOTA, "bytes: they pass this process's limit on file size; see ulimit -f");
    if (store->fd < 0 && (store->fd = memfd_create("foley", MFD_CLOEXEC)) < 0)
        return FAIL(SYSTEM, "bytes: cannot make a place for them: %s", strerror(errno));
    *start = store->end;
    store->end += padded(length);
    return true;
}

bool store_write(const struct store *store, int64_t start, const void *bytes, int64_t length)
{
    for (int64_t done = 0; done < length;) {
        ssize_t wrote = pwrite(store->fd, (const char *)bytes + done, (size_t)(length - done), start + done);
        if (wrote < 0 && errno != EINTR)
            return FAIL(NO_MEMORY, "bytes: cannot copy them: %s", strerror(errno));
        done += wrote > 0 ? wrote : 0;
    }
    return true;
}

void store_release(const struct store *store, int64_t start, int64_t length)
{
    fallocate(store->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, padded(length));
}
