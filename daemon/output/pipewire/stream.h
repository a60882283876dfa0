/* Foley's stream in PipeWire's graph. In each cycle of the graph, libpipewire's real-time thread pulls that
 * cycle's frames from the mix. The functions are for PipeWire's thread. */
#pragma once

#include "daemon/output/backend/pull.h"
#include "daemon/output/pipewire/graph.h"

#include <stdatomic.h>

struct playback_stream;

/* What the real-time thread measures. It outlives the streams, and any thread may read it. */
struct stream_figures {
    _Atomic double latency_s; /* This is the time from the stream to the speaker. */
    atomic_int period_frames; /* A cycle takes this many frames of the mix. */
    _Atomic uint64_t xruns;   /* This counts the times that the graph skipped a cycle or more. */
    _Atomic float volume;     /* The server applies this and the next. */
    atomic_bool is_muted;
};

/* The stream stays on `sink`, or follows the default if that is NULL. Returns NULL if it cannot be made. */
struct playback_stream *playback_stream_open(struct pw_core *core, const struct output_config *config,
                                             const struct sink *sink, struct pull *pull,
                                             struct stream_figures *figures);
void playback_stream_close(struct playback_stream *stream);

/* Returns whether the server has refused or removed the stream, which then never plays again. */
bool playback_stream_has_failed(const struct playback_stream *stream);
uint32_t playback_stream_node(const struct playback_stream *stream);
