/* The scene's work for one block, across all the worlds. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Runs all of a world's batches now, with as many budgets as that takes, and lets no time pass. */
void scene_run_batches(struct scene *scene, struct world *world);

/* Runs the commands and brings the voices up to date, as far as the block's budget goes, and counts those
 * that are loud enough to hear. It may be called twice for one block. */
void scene_prepare(struct scene *scene);
/* Does the same when the block is not about to be mixed. More commands may come before it is, so the cues
 * that fall due in it are left waiting. */
void scene_preview(struct scene *scene);
/* Gives sources to at most `cap` voices, and works out how each of them sounds. New voices start here. */
void scene_assign(struct scene *scene, int cap);

/* Moves time on by frames that were never rendered. Every voice gives up its source. A fed stream, or a voice
 * that waits while it is virtual, loses none of its sound. */
void scene_skip(struct scene *scene, int64_t frames);

/* While another daemon of a handover is the one that is heard, no voice has a source. Call this between
 * scene_prepare and scene_assign. */
void scene_silence(struct scene *scene, bool is_silenced);
