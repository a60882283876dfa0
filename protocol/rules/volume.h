/* Volumes and numbers as people write them. Any thread; the locale makes no difference. */
#pragma once

#include "protocol/base/fault.h"

enum { MAX_VOLUME_GAIN = 10 };

/* Reads a gain ("0.5"), a percentage of gain ("50%") or decibels ("-6dB") as a gain from 0 to
 * MAX_VOLUME_GAIN. On failure `gain` is untouched, and the fault quotes the text and gives the cure. */
bool volume_parse(const char *text, float *gain, struct fault *fault);

/* Reads a finite decimal number. Returns what follows it and any spaces, which is its unit, or NULL when the
 * text does not start with one. */
const char *volume_parse_number(const char *text, double *number);

/* A change of volume: one of the two is 0. */
struct volume_step {
    double gain, decibels;
};

/* Reads a step with its sign at the end, as amixer has it: "5%+", "0.1-" or "3dB+". */
bool volume_parse_step(const char *text, struct volume_step *step);

/* The gain after a step. So that a key held down cannot deafen, a step up stops at 1. */
float volume_after_step(float gain, struct volume_step step);
