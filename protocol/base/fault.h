/* A fault is the description of an error: a code for programs and a sentence for people. Any thread may call
 * these functions. */
#pragma once

#include <stdbool.h>

/* Each row is X(constant, name on the wire, meaning). A new code must go at the end, because the values of
 * the public foley_result follow this order. */
#define FAULT_CODES(X)                                                                        \
    X(INVALID, "invalid", "A field is missing, has the wrong type or is out of range")        \
    X(UNKNOWN_METHOD, "unknown_method", "This daemon has no such method")                     \
    X(NOT_FOUND, "not_found", "No clip, curve, file, device or client goes by that name")     \
    X(EXISTS, "exists", "The id is in use")                                                   \
    X(QUOTA, "quota", "The message would pass a limit")                                       \
    X(NO_MEMORY, "no_memory", "Memory ran out")                                               \
    X(BAD_FILE, "bad_file", "The data cannot be played")                                      \
    X(DENIED, "denied", "Only the daemon's user and root may do that")                        \
    X(STATE, "state", "The message is not possible now, such as `advance` on the real clock") \
    X(SYSTEM, "system", "The operating system or the sound device failed")                    \
    X(PROTOCOL, "protocol", "The bytes are not MessagePack-RPC, or pass a framing limit")     \
    X(TIMEOUT, "timeout", "No answer came in time")

enum fault_code {
    FAULT_NONE,
#define X(constant, name, meaning) FAULT_##constant,
    FAULT_CODES(X)
#undef X
        FAULT_CODE_COUNT
};

enum { FAULT_MESSAGE_BYTES = 512 };

struct fault {
    enum fault_code code;
    char message[FAULT_MESSAGE_BYTES]; /* valid UTF-8 with no control characters */
};

/* Fills in the fault and returns false, so that a failing function can end with "return fault_set(...)". */
bool fault_set(struct fault *fault, enum fault_code code, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));
/* Sets FAULT_NO_MEMORY and returns false. The message names the limit on address space, if there is one. */
bool fault_no_memory(struct fault *fault) __attribute__((cold));

extern const char *const fault_words[]; /* indexed by code; ends with NULL */
const char *fault_name(enum fault_code code);
