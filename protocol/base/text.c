#include "protocol/base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static bool is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders_line = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return !control && !breaks_or_reorders_line && !surrogate && code <= 0x10ffff;
}

/* Returns the length in bytes of the first character, or 0 if that is not printable UTF-8. It decodes by hand
 * because the C library's decoders depend on the locale, which belongs to the game. */
static size_t printable_length(const unsigned char *bytes, size_t available)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = bytes[0] < 0x80 ? 1 : (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if ((bytes[0] & 0xc0) == 0x80 || length > 4 || length > available)
        return 0;
    uint32_t code = length == 1 ? bytes[0] : bytes[0] & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    return code >= least[length] && is_printable(code) ? length : 0;
}

void text_copy(char *to, size_t size, const char *from, size_t length)
{
    size_t used = 0;
    for (size_t i = 0; i < length;) {
        size_t good = printable_length((const unsigned char *)from + i, length - i);
        size_t needed = good ? good : 4;
        if (used + needed >= size)
            break;
        if (good)
            memcpy(to + used, from + i, good);
        else
            snprintf(to + used, size - used, "\\x%02x", (unsigned char)from[i]);
        used += needed;
        i += good ? good : 1;
    }
    to[used] = '\0';
}
