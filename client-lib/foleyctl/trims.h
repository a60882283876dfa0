/* What foleyctl's commands and `top` share about trims. Only the main thread may call these functions. */
#pragma once

#include "client-lib/foleyctl/command.h"
#include "protocol/rules/volume.h"

/* The states that `mute` and `solo` take. */
enum toggle { TOGGLE_OFF, TOGGLE_ON, TOGGLE_FLIP };
/* Returns the toggle that a word names, or -1. */
int toggle_parse(const char *word);

/* Returns a trim after a step. Unlike a volume, a trim steps on past 100%. */
double trim_after_step(double gain, struct volume_step step);

/* Mutes or unmutes the channel that the command's first two words name, and returns the exit status. */
int trims_mute(struct invocation *invocation, enum toggle toggle);
