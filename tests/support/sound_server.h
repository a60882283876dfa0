/* A private PulseAudio or PipeWire in the sandbox, with two null sinks, "first" and "second", for foleyd to
 * use as its sound card. */
#pragma once

#include "tests/support/rig.h"

#define ON_DEVICE "--clock real --output device"

enum server_kind { PULSEAUDIO, PIPEWIRE };

struct sound_server {
    pid_t pids[3]; /* For PipeWire these are the server, WirePlumber and pipewire-pulse. */
    int count;
    double sinks_s; /* The first sink was made after this time on CLOCK_MONOTONIC. */
};

/* Returns the unpacked copy of a system file or folder, or the system's own if there is none. */
const char *find_installed(const char *pattern);
/* Puts the unpacked programs on the PATH, and fails the test if this one is not there. */
void find_program(const char *name);

/* Daemons started from now on cannot take real-time priority by themselves, as a desktop user's cannot. */
void refuse_priority_by_limits(void);

/* Makes OpenAL, in daemons started from now on, use the private server and nothing else. */
void sound_server_choose(void);
/* Lets libpipewire work in this process. Call it only in a child, because it would mislead a server. */
void sound_server_prepare_libpipewire(void);
/* Lets daemons started from now on use libpipewire, and leaves the choice of a back end to them.
 * sound_server_start undoes the second part, so call this after it. */
void sound_server_choose_natively(void);
/* Makes ALSA's default device, in programs started from now on, play on the private server. */
void sound_server_route_alsa(void);
struct sound_server sound_server_start(enum server_kind kind);
/* Starts another session manager for PipeWire, in place of one that has been ended. */
pid_t sound_server_start_wireplumber(void);
void sound_server_kill(struct sound_server *server);

/* Records a sink's monitor, until the sandbox closes or the server dies. */
const char *sound_server_record(const char *sink);
/* Returns the last `last_s` seconds of a recording, or all of it if it is shorter. */
struct samples sound_server_heard(const char *recording, double last_s);

/* The test tone is a centred loop of 1000 Hz. plays_test_tone updates the game, and returns whether the end
 * of the recording has that tone at its right level. */
foley_voice start_test_tone(foley *game);
bool plays_test_tone(foley *game, const char *recording);
