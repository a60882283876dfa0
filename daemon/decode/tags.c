#include "daemon/decode/tags.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void tags_add(struct tags *tags, const char *key, size_t key_bytes, const char *value, size_t value_bytes)
{
    static const char *const loop_keys[LOOP_TAGS] = {"loopstart", "looplength", "loopend"};
    char name[40] = "", text[sizeof *tags->loop] = "";
    for (size_t i = 0, kept = 0; i < key_bytes && kept < sizeof name - 1; i++)
        if (!strchr("_-. ", key[i]))
            name[kept++] = (char)tolower((unsigned char)key[i]);
    memcpy(text, value, MIN(value_bytes, sizeof text - 1));
    for (int tag = 0; tag < LOOP_TAGS; tag++)
        if (strcmp(name, loop_keys[tag]) == 0)
            memcpy(tags->loop[tag], text, sizeof text);
    if (strcmp(name, "waveformatextensiblechannelmask") == 0)
        tags->channel_mask = (uint32_t)strtoul(text, NULL, 16);
}

void tags_add_comment(struct tags *tags, const char *text, size_t bytes)
{
    const char *equals = bytes > 0 ? memchr(text, '=', bytes) : NULL;
    if (equals)
        tags_add(tags, text, (size_t)(equals - text), equals + 1, (size_t)(text + bytes - equals - 1));
}

/* Returns frames, or -1 for what is not a point. The bound lets two points be added. */
static int64_t read_point(const char *text, int rate)
{
    if (text[strspn(text, "0123456789:.+ \t\r\n")] != '\0')
        return -1;
    char *end;
    double value = strtod(text, &end);
    while (*end == ':')
        value = value * 60 + strtod(end + 1, &end);
    if (strpbrk(text, ":."))
        value *= rate;
    return end[strspn(end, " \t\r\n")] == '\0' && value < 0x1p61 ? llround(value) : -1;
}

struct loop tags_loop(const struct tags *tags, int rate)
{
    enum loop_tag last = tags->loop[TAG_LOOP_LENGTH][0] ? TAG_LOOP_LENGTH : TAG_LOOP_END;
    int64_t start = read_point(tags->loop[TAG_LOOP_START], rate), end = read_point(tags->loop[last], rate);
    return (struct loop){
        .named = tags->loop[TAG_LOOP_START][0] || tags->loop[last][0],
        .unreadable = start < 0 || end < 0,
        .start = start,
        .end = end == 0 ? LOOP_TO_THE_END : end + (last == TAG_LOOP_LENGTH ? start : 0),
    };
}
