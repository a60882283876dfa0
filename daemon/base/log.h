/* Writes the daemon's log to standard error, a line at a time. Any thread may log, but each log_limit must be
 * used by only one. */
#pragma once

/* Limits how often one warning is logged. A zeroed log_limit lets the first line through. */
struct log_limit {
    double next_s;
    unsigned left_out;
};

void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Logs a warning that may repeat. At most one line is written in ten seconds, and it says how many were left
 * out. */
void log_limited(struct log_limit *limit, const char *format, ...) __attribute__((format(printf, 2, 3)));
