#include "daemon/base/locked_memory.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The spare bytes of the limit are for the stacks, and for the buffers that PipeWire locks. */
enum { STACK_BYTES = 64 * 1024, SPARE_BYTES = 1 << 20 };

/* These are the starts of the files' names, in the order in which they are locked. The program's own name is
 * empty. The C library is last, because every other process keeps it in memory too. */
static const char *const libraries[] = {"",         "libopenal.", "libpipewire-", "libspa-",
                                        "libpulse", "libasound",  "libm.",        "libc."};

struct locking {
    const char *library;
    rlim_t limit_bytes, locked_bytes;
};

static bool lock(uintptr_t address, size_t size)
{
    return mlock2((const void *)address, size, MLOCK_ONFAULT) == 0; /* NOLINT(performance-no-int-to-ptr) */
}

static bool is_library(const char *path, const char *library)
{
    return *library ? strncmp(basename(path), library, strlen(library)) == 0 : !*path;
}

static int lock_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    (void)size;
    struct locking *locking = argument;
    for (int i = 0; i < file->dlpi_phnum && is_library(file->dlpi_name, locking->library); i++) {
        const ElfW(Phdr) *part = &file->dlpi_phdr[i];
        if (part->p_type == PT_LOAD &&
            locking->locked_bytes + part->p_memsz + SPARE_BYTES <= locking->limit_bytes &&
            lock(file->dlpi_addr + part->p_vaddr, part->p_memsz))
            locking->locked_bytes += part->p_memsz;
    }
    return 0;
}

int64_t locked_memory_add_code(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    struct locking locking = {.limit_bytes = limit.rlim_cur};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        locking.library = libraries[i];
        dl_iterate_phdr(lock_file, &locking);
    }
    return (int64_t)locking.locked_bytes;
}

void locked_memory_add_stack(void)
{
    lock((uintptr_t)__builtin_frame_address(0) - STACK_BYTES, STACK_BYTES);
}
