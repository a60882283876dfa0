/* The rig runs a real foleyd in the sandbox, with two kinds of client on its socket. A game uses libfoley.
 * The raw client, `rig.wire`, sends protocol messages directly. Unless its flags say otherwise, the daemon
 * runs on the manual clock and writes its mix to a file, so a test decides when time passes and can check
 * every sample. Teardown checks that the daemon exits cleanly, which under ASan includes a check for leaks.
 * Test thread. */
#pragma once

#include "client-lib/foleyctl/session.h"
#include "foley.h"
#include "protocol/wire/messages.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"

#include <math.h>

#define FOLEYD BUILD_DIR "/foleyd"
#define FOLEYCTL BUILD_DIR "/foleyctl"
#define CENTRED M_SQRT1_2 /* the gain of a centred mono sound in each speaker */

enum { RATE = 48000, BLOCK = 256, MAX_GAMES = 128 };

#define BLOCK_S ((double)BLOCK / RATE)

extern struct rig {
    pid_t pid;
    const char *prefix; /* shell words before the daemon, such as a ulimit */
    const char *flags;
    int64_t frames_read;
    foley *games[MAX_GAMES];
    int game_count;
    struct session wire;
    json_t *results;
} rig;

/* Starts a daemon and waits until every game has reconnected to it. Returns the first game, and opens one if
 * there is none. Call it again after rig_kill or rig_outage to restart the daemon. */
foley *rig_start(const char *flags);
/* Starts a daemon and connects only the raw client. */
void rig_start_daemon(const char *flags);
int rig_kill(int signal);
/* Kills the daemon, if there is one, and moves every game's clock forward by `seconds`. */
void rig_outage(double seconds);
foley *rig_game(const char *name);
void rig_close_game(foley *game);
char *rig_log(void);
/* Asks the daemon for its process id, which a restart changes. */
pid_t rig_daemon_pid(void);

/* Sends what the games have changed, advances the manual clock, and returns the samples of that time. */
struct samples rig_render(double seconds);
/* All the output since a frame. */
struct samples rig_output(int64_t first_frame);
/* Renders until a change has settled, and returns the amplitude of a centred tone at this frequency. */
double settled_level(double hz);

/* A request on the raw connection, with args as JSON in which ' stands for ". The rig keeps the result. */
json_t *rig_call(const char *method, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A request that the daemon must refuse. Returns its error as "code: message". */
const char *rig_refusal(const char *method, const char *format, ...) __attribute__((format(printf, 2, 3)));
json_t *rig_args(const char *text);
/* A number from the reply to `status`, named by a path such as "pool.in_use". */
double rig_status(const char *path);
/* The args of the next event of that name on the raw connection. */
json_t *rig_event(const char *name);
/* Loads a mono sine on the raw connection. */
void rig_wire_tone(int clip, double hz, double seconds, double peak);

/* Mono clips at RATE: a sine, and a constant level. */
foley_clip tone(foley *game, double hz, double seconds, double peak);
foley_clip steady(foley *game, double level, double seconds);
/* A ruler is a clip whose level rises in a straight line, so that any one sample of the output tells which
 * part of the clip was playing. */
foley_clip ruler(foley *game, double seconds);
float *ruler_samples(double seconds);
/* Returns how many seconds into a ruler the output was at a frame. A negative frame counts from the end. The
 * ruler must play centred and at full gain. At any pitch but 1, start the daemon with --resampler linear,
 * because a sinc filter changes the level slightly. */
double heard_position(struct samples output, int64_t frame);

foley_sound sound_of(foley_clip clip);
foley_sound sound_at(foley_clip clip, float x, float y, float z);

/* The game's next event of a type, or one of type FOLEY_EVENT_NONE. */
foley_event next_event(foley *game, foley_event_type type);
/* Returns the reason why the voice ended, or -1 if it has not. The events before that one are discarded. */
int end_of(foley *game, foley_voice voice);

int rig_teardown(void **state);
#define RIGGED(name) cmocka_unit_test_setup_teardown(name, sandbox_setup, rig_teardown)

/* Sets fields of a foley_sound in place: WITH(sound_of(clip), s.gain = 0.5f). */
#define WITH(sound, ...)             \
    (foley_sound[])                  \
    {                                \
        __extension__({              \
            foley_sound s = (sound); \
            __VA_ARGS__;             \
            s;                       \
        })                           \
    }
#define PLAIN(clip) WITH(sound_of(clip), (void)0)
#define AT(clip, x, y, z) WITH(sound_at(clip, x, y, z), (void)0)
