/* Numbers and names as people read them. Each result lasts to the end of the statement that asks for it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct shown {
    char text[768];
};

struct shown show_decibels(double gain);
/* "50% (-6.0 dB)", from a value's `volume` or `gain` and its `muted`. */
struct shown show_volume(const json_t *value);
struct shown show_bytes(double bytes);
/* "1:05.3" */
struct shown show_time(double seconds);
/* A bar of so many columns, filled to a fraction; and the same for a level, from -60 dB to 0. */
struct shown show_bar(double fraction, int columns);
struct shown show_meter(double level, int columns);
/* Padded or cut to so many columns of the terminal. */
struct shown show_fitted(const char *text, int columns);

/* What the output is doing, from a status. */
struct shown show_output(const json_t *status);

int terminal_columns(int fd);

/* Prints it, and returns the exit status 0. */
int print_json(const json_t *value, bool one_line);
