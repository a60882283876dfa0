/* The path of one block: from the scene, through the mixer, to the output. The pipeline owns the scene and
 * the mixer, and a clock (real_clock.h or manual_clock.h) decides when each block is made. Audio thread,
 * except where noted. */
#pragma once

#include "daemon/engine/crossover.h"
#include "daemon/engine/mailbox.h"
#include "daemon/engine/shedding.h"
#include "daemon/engine/tap.h"
#include "daemon/mixer/mixer.h"
#include "daemon/output/output.h"

/* What the pipeline is connected to. None of these pointers changes once the audio thread has started. */
struct pipeline_ports {
    const struct engine_config *config;
    struct mailbox *mailbox;
    struct taps *taps;
    struct gauges *gauges;
    struct output *output;
};

struct pipeline;

/* Loop thread, while there is no audio thread. pipeline_open returns NULL when memory has run out. */
struct pipeline *pipeline_open(const struct engine_config *config, struct mailbox *mailbox, struct taps *taps,
                               struct gauges *gauges);
void pipeline_set_output(struct pipeline *pipeline, struct output *output);
void pipeline_close(struct pipeline *pipeline);

/* Any thread. Opening the mixer may be slow. Until it is open and attached, every voice is virtual. */
bool pipeline_open_mixer(struct pipeline *pipeline, struct fault *fault);
void pipeline_set_volume(struct pipeline *pipeline, float volume);
void pipeline_set_hrtf(struct pipeline *pipeline, enum hrtf_mode mode);
void pipeline_set_headphones(struct pipeline *pipeline, bool headphones);
void pipeline_set_mix_meter(struct pipeline *pipeline, struct meter_ring *ring);

const struct pipeline_ports *pipeline_ports(const struct pipeline *pipeline);
struct scene *pipeline_scene(struct pipeline *pipeline);
struct shedding *pipeline_shedding(struct pipeline *pipeline);
/* Any thread. */
struct crossover *pipeline_crossover(const struct pipeline *pipeline);
/* Returns NULL unless a handover is under way. */
struct overlap *pipeline_overlap(const struct pipeline *pipeline);
/* Returns whether this is the new daemon of a handover, and is still silent. */
bool pipeline_is_standing_by(const struct pipeline *pipeline);
/* Returns NULL until the mixer has been attached. */
const struct mixer *pipeline_mixer(const struct pipeline *pipeline);
/* Returns the most voices that may be real now. */
int pipeline_cap(const struct pipeline *pipeline);
/* Returns whether the mix can stop now without a click. */
bool pipeline_has_faded_out(const struct pipeline *pipeline);
void pipeline_mixer_status(struct pipeline *pipeline, struct mixer_status *status);

/* Starts to use the mixer if it has opened since the last call. */
void pipeline_attach_mixer(struct pipeline *pipeline);
/* Call this now and then while the output is suspended. */
void pipeline_rest(struct pipeline *pipeline);

/* These are for the manual clock, whose time stands still in a handover. The first gives the new daemon's
 * voices their sources, and the second does what is otherwise done after each block. */
void pipeline_begin_between_blocks(struct pipeline *pipeline);
void pipeline_report_to_crossover(struct pipeline *pipeline);

/* Renders the next block, and moves the scene past it. Call it only when no frames are ready. The limiters
 * hold back the last frames that have been rendered, and the others become ready. */
void pipeline_render(struct pipeline *pipeline);
int pipeline_ready_frames(const struct pipeline *pipeline);
int pipeline_held_frames(const struct pipeline *pipeline);
/* Makes the held frames ready without rendering. Call it only when no frames are ready. */
void pipeline_flush(struct pipeline *pipeline);
/* Returns whether so many frames can be written without a meter missing any. */
bool pipeline_meters_have_room(const struct pipeline *pipeline, int frames);
/* Writes some of the ready frames, at most a block, to the output, the taps and the meters. */
void pipeline_write(struct pipeline *pipeline, int frames);
