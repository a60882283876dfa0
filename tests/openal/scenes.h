/* A scene is one source that plays a tone, with some OpenAL properties set. It is played on real OpenAL Soft
 * and on the drop-in, and the two must sound the same. Test thread. */
#pragma once

#include "tests/openal/harness.h"

enum { MOST_SETTINGS = 32, EVERY_CHANNEL = -1 };

enum setting_kind { SET_NOTHING, SET_SOURCE, SET_SOURCE_INT, SET_LISTENER, SET_CONTEXT };

struct setting {
    enum setting_kind kind;
    ALenum property;
    const char *name;
    float values[6];
};

/* clang-format off */
#define SOURCE(property, ...) {SET_SOURCE, property, "source " #property, {__VA_ARGS__}}
#define SOURCE_INT(property, value) {SET_SOURCE_INT, property, "source " #property, {(float)(value)}}
#define LISTENER(property, ...) {SET_LISTENER, property, "listener " #property, {__VA_ARGS__}}
#define CONTEXT(property, value) {SET_CONTEXT, property, #property, {(float)(value)}}
/* clang-format on */

/* A buffer format, and what it means. */
struct data_format {
    ALenum name;
    int channels, bits;
};

extern const struct data_format data_formats[];
extern const int data_format_count;

/* All zeros is a mono tone of floats at RATE, in one buffer. The source loops unless a setting says
 * otherwise. */
struct scene {
    /* The first list is set before the source plays, and the second while it does. Each is compared. */
    struct setting settings[MOST_SETTINGS], changes[MOST_SETTINGS];
    ALenum format;
    int channel; /* Only this one of the buffer's channels has the tone, so that a swap is heard. */
    int rate;
    int period_frames;  /* The default is 48. */
    int queued_buffers; /* 0 attaches one static buffer. */
    bool loop_points;   /* The loop is then a short part of the buffer, and the rest has another tone. */
};

void scenes_open(struct openal_setup setup);
/* Fails, and prints the scene, unless each speaker's level is within 1 dB and the pitch within 5 cents. */
void scene_compare(const struct scene *scene);
/* Prints the largest differences since the last report. */
void scenes_report(void);

#define COMPARE(...) scene_compare(&(struct scene){.settings = {__VA_ARGS__}})
