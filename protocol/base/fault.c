#include "protocol/base/fault.h"

#include "protocol/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

bool fault_set(struct fault *fault, enum fault_code code, const char *format, ...)
{
    char raw[FAULT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    text_copy(fault->message, sizeof fault->message, raw, strlen(raw));
    fault->code = code;
    return false;
}

bool fault_no_memory(struct fault *fault)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return fault_set(fault, FAULT_NO_MEMORY, "out of memory");
    return fault_set(fault, FAULT_NO_MEMORY,
                     "out of memory: the address space is limited to %.0f MiB (ulimit -v)",
                     (double)limit.rlim_cur / (1 << 20));
}

#define X(constant, word, meaning) word,
const char *const fault_words[] = {"none", FAULT_CODES(X) NULL};
#undef X

const char *fault_name(enum fault_code code)
{
    return fault_words[code];
}
