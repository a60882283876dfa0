/* Counts every allocation in the process, including those inside shared libraries, which the linker cannot
 * wrap. One file of a test program includes this, after it has defined the counter `allocations`. */
#pragma once

#include <errno.h>
#include <stdlib.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
/* A sanitizer owns malloc, and calls this for each allocation. */
__attribute__((visibility("default"))) void __sanitizer_malloc_hook(const volatile void *memory, size_t size)
{
    (void)memory, (void)size;
    allocations++;
}
#else
/* The program's own definitions come before the C library's, for every library in the process. */
#define REPLACE(name, real, parameters, arguments)               \
    void *real parameters;                                       \
    __attribute__((visibility("default"))) void *name parameters \
    {                                                            \
        allocations++;                                           \
        return real arguments;                                   \
    }

REPLACE(malloc, __libc_malloc, (size_t size), (size))
REPLACE(calloc, __libc_calloc, (size_t count, size_t size), (count, size))
REPLACE(realloc, __libc_realloc, (void *old, size_t size), (old, size))
REPLACE(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), (alignment, size))

__attribute__((visibility("default"))) int posix_memalign(void **memory, size_t alignment, size_t size)
{
    return (*memory = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}
#endif
