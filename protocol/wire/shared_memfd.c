#include "protocol/wire/shared_memfd.h"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static void *map_and_seal(int fd, size_t bytes, int seals)
{
    /* A file that passes this limit would raise SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes > limit.rlim_cur ||
        fallocate(fd, 0, 0, (off_t)bytes) != 0)
        return NULL;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
    if (memory == MAP_FAILED)
        return NULL;
    if (fcntl(fd, F_ADD_SEALS, seals) == 0)
        return memory;
    munmap(memory, bytes);
    return NULL;
}

void *shared_memfd_make(const char *name, size_t bytes, int seals, int *fd)
{
    int made = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *memory = made >= 0 ? map_and_seal(made, bytes, seals) : NULL;
    if (memory)
        *fd = made;
    else if (made >= 0)
        close(made);
    return memory;
}

/* The seals are asked for first, because only a file in memory has any, and other calls could wait for ever
 * on a file of the client's own FUSE mount. A file of huge pages has seals too, but reading it can fail. */
bool shared_memfd_check(int fd, size_t bytes, int seals, const char *what, struct fault *fault)
{
    int present = fcntl(fd, F_GET_SEALS);
    struct statfs system;
    struct stat file;
    if (present < 0 || fstatfs(fd, &system) != 0 || system.f_type != TMPFS_MAGIC || fstat(fd, &file) != 0)
        return fault_set(fault, FAULT_INVALID, "%s must be an ordinary memfd", what);
    if ((present & seals) != seals)
        return fault_set(fault, FAULT_INVALID, "%s must have the seals F_SEAL_SHRINK%s", what,
                         seals == ALL_SEALS ? ", F_SEAL_GROW and F_SEAL_FUTURE_WRITE" : " and F_SEAL_GROW");
    if (file.st_size != (off_t)bytes)
        return fault_set(fault, FAULT_INVALID, "%s must have exactly %zu bytes", what, bytes);
    if (file.st_blocks * S_BLKSIZE < file.st_size)
        return fault_set(fault, FAULT_INVALID, "%s has holes; give it its pages with fallocate", what);
    return true;
}
