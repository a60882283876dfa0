/* A live copy of what Foley needs to know of PipeWire's graph: the sinks, which of them is the default, and
 * where each stream is linked. PipeWire's thread only. What a function returns is good until that thread's
 * loop next runs. */
#pragma once

#include "daemon/output/backend/types.h"

struct pw_core;
struct graph;

/* A sink is a device that plays sound. */
struct sink {
    uint64_t serial; /* PipeWire reuses an id, but never a serial number. */
    char node_name[DEVICE_NAME_SIZE], description[DEVICE_NAME_SIZE];
    int channels;
    bool headphones;
};

/* Returns NULL when memory has run out. */
struct graph *graph_open(struct pw_core *core);
void graph_close(struct graph *graph);

/* Returns whether the server has been asked for details since the last call. */
bool graph_take_questions(struct graph *graph);

/* Fills in up to `most` sinks, with the default one first, and returns their number. */
int graph_sinks(const struct graph *graph, const struct sink **sinks, int most);
/* Returns the sink that a node is linked to, or NULL. */
const struct sink *graph_sink_of(const struct graph *graph, uint32_t node);
/* Returns whether PipeWire is also what serves PulseAudio's programs. */
bool graph_serves_pulseaudio(const struct graph *graph);
