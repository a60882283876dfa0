/* The daemon's log, a line at a time on standard error. Any thread; a log_limit belongs to one. */
#pragma once

/* All zero lets the first line through. */
struct log_limit {
    double next_s;
    unsigned left_out;
};

void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For a warning that may repeat: at most one in ten seconds, with a count of those left out. */
void log_limited(struct log_limit *limit, const char *format, ...) __attribute__((format(printf, 2, 3)));
