/* Parses volumes and numbers as people write them, on a command line or in foley.conf. The locale makes no
 * difference. Any thread may call these functions. */
#pragma once

#include "protocol/base/fault.h"

enum { MAX_VOLUME_GAIN = 10 };

/* Reads a gain ("0.5"), a percentage of gain ("50%") or decibels ("-6dB") as a gain from 0 to
 * MAX_VOLUME_GAIN. On failure `gain` is untouched, and the fault quotes the text and gives the cure. */
bool volume_parse(const char *text, float *gain, struct fault *fault);

/* Reads a finite decimal number. Returns the rest of the text after the number and any spaces, which is its
 * unit: "dB" for "-6 dB". Returns NULL if the text does not start with a number. */
const char *volume_parse_number(const char *text, double *number);

/* A change of volume, either in linear gain or in decibels. The other field is 0. */
struct volume_step {
    double gain, decibels;
};

/* Reads a step, which has its sign at the end as in amixer: "5%+", "0.1-" or "3dB+". Returns false if the
 * text is not a step. */
bool volume_parse_step(const char *text, struct volume_step *step);

/* Returns the gain after a step. A step up stops at 1, so that a volume key that is held down cannot deafen
 * the user. */
float volume_after_step(float gain, struct volume_step step);
