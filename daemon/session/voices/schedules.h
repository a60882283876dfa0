/* A voice's schedule as the loop thread knows it: which of its slots for cues are taken. This file passes
 * cues on as commands, and turns the audio thread's reports into `cue` and `beat` events. The scene's
 * records/schedule.h defines the terms. Loop thread only. */
#pragma once

#include "daemon/session/base/command_batch.h"
#include "daemon/session/base/memory_quota.h"
#include "daemon/session/base/outbox.h"

/* The caller of each function that takes `batches` has reserved this much there. */
enum { CUE_COMMAND_BYTES = sizeof(struct command) + sizeof(struct cue_command) };

/* A `stop` with either of these is a cue. */
#define STOP_MOMENT (BIT(STOP_at) | BIT(STOP_sync))

/* These refuse a message that says in two ways when it is to happen, or a fade that says so in none. */
bool stop_moment_check(const struct stop_args *args, struct fault *fault);
bool fade_moment_check(const struct schedule_args *args, struct fault *fault);

struct cue_plan cue_plan_of_start(const struct voice_args *args);
struct cue_plan cue_plan_of_stop(const struct stop_args *args);
struct cue_plan cue_plan_of_fade(const struct schedule_args *args);

struct client_schedule;

/* Makes `*schedule` unless there is one already. That changes nothing which the client can see. */
bool client_schedule_ensure(struct client_schedule **schedule, struct voice *voice,
                            struct memory_quota *memory, struct fault *fault);
/* Takes NULL. */
void client_schedule_free(struct client_schedule *schedule, struct memory_quota *memory);

/* Returns a free slot for a fade, or NO_CUE with the fault set. */
int client_schedule_find_slot(const struct client_schedule *schedule, struct fault *fault);

/* Puts a cue in a slot. `conductor` is NULL if the plan has none, or that voice has ended. */
void client_schedule_add(struct client_schedule *schedule, struct command_batches *batches, int slot,
                         struct cue_plan plan, struct voice *conductor);
/* Gives the voice its schedule with no new cue, as it needs for a tempo or for an exact crossfade. */
void client_schedule_attach(struct client_schedule *schedule, struct command_batches *batches);
/* The client has cancelled the voice's fades. `schedule` may be NULL. */
void client_schedule_forget_fades(struct client_schedule *schedule);

void client_schedule_report(struct client_schedule *schedule, uint64_t voice, const struct cue_report *report,
                            struct outbox *outbox);
