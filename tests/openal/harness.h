/* The harness lets one piece of test code run on real OpenAL Soft and on Foley's drop-in libopenal, so that
 * the real one can serve as the oracle. Both can be open at once, each with its own current context:
 *
 *     for (enum openal_side side = REAL; side < SIDES; side++) {
 *         struct openal *al = openal_open(side, (struct openal_setup){.channels = 6});
 *         al->alSourcePlay(openal_source(al, openal_tone(al, 440, 1, 0.5)));
 *         heard[side] = openal_render(al, 0.2);
 *     }
 *
 * The real one renders on a loopback device. The drop-in plays to the rig's daemon, on the manual clock. On
 * both, time passes only when the test says so. Test thread, but any thread may call through the table. */
#pragma once

#include "tests/openal/functions.h"
#include "tests/support/rig.h"

#define DROP_IN_PATH BUILD_DIR "/foley/libopenal.so.1"

enum openal_side { REAL, DROP_IN, SIDES };

/* All zeros is stereo speakers at RATE. */
struct openal_setup {
    int channels; /* 2, 6 or 8 */
    bool hrtf;
    const ALCint *attributes; /* More attributes for the context: pairs, and then a zero. */
    const char *daemon_flags;
};

struct openal {
#define MEMBER(name) __typeof__(name) *name;
    OPENAL_FUNCTIONS(MEMBER)
#undef MEMBER
    /* Only the drop-in has this. */
    ALCboolean (*alcAdvanceFOLEY)(ALCdevice *device, ALCuint frames);

    enum openal_side side;
    const char *name; /* for messages */
    void *library;
    /* A test that closes one of these itself sets it to NULL. */
    ALCdevice *device;
    ALCcontext *context;
    /* The context was made with these. A loopback device needs them for every further context too. */
    ALCint attributes[64];
    int channels;
    /* The real one's last block, of which the last `unread_frames` have not been returned yet. */
    float block[BLOCK * MAX_SPEAKERS];
    int unread_frames;
};

/* Only fills the table, for a test that opens its own device. */
struct openal *openal_load(enum openal_side side);
/* Opens a device and makes a context current, after closing what that side had open. For the drop-in it
 * starts a daemon, unless one is running with the same flags. */
struct openal *openal_open(enum openal_side side, struct openal_setup setup);
void openal_close(struct openal *al);
/* Whether the real one is OpenAL Soft 1.19. Its context must be current. */
bool openal_is_old(void);

/* Both sides mix in blocks of BLOCK frames, and a change is heard from the start of the next block. The
 * manual clock does not delay the mix for the limiters, so the samples of the two sides line up. */
struct samples openal_render(struct openal *al, double seconds);
/* Lets time pass without reading the samples. */
void openal_advance(struct openal *al, int frames);

/* A new buffer that holds a mono sine at RATE, and a new source that has a buffer attached. */
ALuint openal_tone(struct openal *al, double hz, double seconds, double peak);
ALuint openal_source(struct openal *al, ALuint buffer);
ALint openal_source_int(struct openal *al, ALuint source, ALenum name);

int openal_teardown(void **state);
#define WITH_OPENAL(name) cmocka_unit_test_setup_teardown(name, sandbox_setup, openal_teardown)
