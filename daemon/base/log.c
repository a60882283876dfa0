#include "daemon/base/log.h"

#include "protocol/base/clock.h"

#include <stdarg.h>
#include <stdio.h>

#define QUIET_S 10

static void write_line(unsigned left_out, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void write_line(unsigned left_out, const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    if (left_out)
        fprintf(stderr, "foleyd: %s (and %u more like it)\n", text, left_out);
    else
        fprintf(stderr, "foleyd: %s\n", text);
}

void log_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(0, format, arguments);
    va_end(arguments);
}

void log_limited(struct log_limit *limit, const char *format, ...)
{
    double now_s = monotonic_s();
    if (now_s < limit->next_s) {
        limit->left_out++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    write_line(limit->left_out, format, arguments);
    va_end(arguments);
    *limit = (struct log_limit){.next_s = now_s + QUIET_S};
}
