/* Formats numbers and names for people to read. The text is returned inside a struct, so it needs no freeing
 * and lasts to the end of the statement: puts(show_time(65.3).text). Any thread may call these functions. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct shown {
    char text[768];
};

struct shown show_count(double count);
struct shown show_decibels(double gain);

/* Formats an object's `volume` or `gain`, and its `muted`, as in "50% (-6.0 dB)". */
struct shown show_volume(const json_t *value);
/* Formats a gain with its sign, as in "+3.0 dB". */
struct shown show_trim(double gain);
/* Formats an object's `channel` and `name`, as in "1 music". */
struct shown show_channel(const json_t *value);
/* Formats one figure of an object's `loudness` with no unit, or as "-" if there is none. */
struct shown show_lufs(const json_t *value, const char *figure);
/* Formats all three, with their names and unit. */
struct shown show_loudness(const json_t *value);
struct shown show_bytes(double bytes);

/* Formats a time as in "1:05.3". */
struct shown show_time(double seconds);

/* Draws a bar that is `columns` wide and filled to a fraction. */
struct shown show_bar(double fraction, int columns);

/* Draws a bar for a linear level. It is empty at -60 dB and full at 0 dB. */
struct shown show_meter(double level, int columns);

/* Pads or cuts the text so that it takes exactly `columns` columns of the terminal. */
struct shown show_fitted(const char *text, int columns);

/* Says whether an entry of `voices` has no direct sound but is heard all the same, as on an insert. */
bool is_heard_only_in_effects(const json_t *voice);

/* Says what the output is doing, given the daemon's reply to `status`. */
struct shown show_output(const json_t *status);

/* Returns the width of the terminal, or 80 if the descriptor is not a terminal. */
int terminal_columns(int fd);

/* Prints the value on standard output, and returns the exit status 0. */
int print_json(const json_t *value, bool one_line);
