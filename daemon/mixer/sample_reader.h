/* Reads a voice's samples, from its clip or its ring, and converts them to the channels of its source. Every
 * source gets its sound this way, in short chunks, so loops, seeks and streams all share one path. Audio
 * thread. */
#pragma once

#include "daemon/mixer/source.h"

struct sample_reader;

/* Returns NULL when memory has run out. */
struct sample_reader *sample_reader_open(int chunk_frames);
void sample_reader_close(struct sample_reader *reader);

/* Returns the frames that follow the end of the source's queue, at most `chunk_frames` of them. They are
 * valid until the next call. */
const float *sample_reader_chunk(struct sample_reader *reader, struct source *source,
                                 const struct voice *voice, int frames);
/* Returns the same frames in the sound's own channels, or NULL if they need a fade, a change of pan or a
 * cut-off. */
const float *sample_reader_steady_chunk(struct sample_reader *reader, const struct source *source,
                                        const struct voice *voice, int frames);

/* Writes frames of a clip in its own channels, with the bed's part of the source's fades. They may overlap
 * those of the last call, by up to REREAD_FRAMES. */
void sample_reader_for_bed(const struct voice *voice, int64_t place, int frames, float *samples);

/* Queues chunks on the source until it has every place before `until`. They are whole chunks, which may reach
 * further, because OpenAL allocates for each one that is queued, and again whenever a buffer's size changes.
 * But a stream that is running low, or a clip that is still being decoded, gets only what was asked. So does
 * a sound that goes through shaping/antialias.h, because its speed may change, and one whose cut-offs are
 * moving. */
void sample_reader_fill(struct sample_reader *reader, struct source *source, const struct voice *voice,
                        double until);

/* Starts to bring the frames of a clip that a voice plays in a block into the processor's cache. */
void sample_reader_prefetch(const struct voice *voice, int64_t now, int block_frames);

/* Returns the largest sample near a place, for the meters. */
float sample_reader_peak(const struct voice *voice, double place);
