#include "daemon/engine/line_up.h"

#include "protocol/base/clock.h"

#include <math.h>

/* A stream that has just started may still slip, so it must stay this close for this long. */
#define CLOSE_S 0.0002
#define STEADY_S 0.06
/* After this long, a device that plays is taken as it is, and one that does not is given up. */
#define PATIENCE_S 3.0
/* A sound server may stall, and then be slow to start the stream again. So the old daemon's device counts as
 * lost only after this long. A restart under a hung server has to wait for that. */
#define GRACE_S 1.0
/* In the crossfade's first block, every voice gets a source or loses one, which can take several blocks'
 * time. So both daemons render ahead from this long before it until this long after it. With long
 * blocks the time is that of BRACE_BLOCKS, so that it holds the start of a block. */
#define BRACE_S 0.04
enum { BRACE_BLOCKS = 3 };

static double block_s_of(const struct pipeline_ports *ports)
{
    return (double)ports->config->mixer.block_frames / ports->config->mixer.rate;
}

static bool device_plays(const struct pipeline_ports *ports)
{
    enum output_demand demand = output_demand(ports->output);
    return demand == OUTPUT_WANTS_BLOCK || demand == OUTPUT_WILL_ASK;
}

/* `apart_s` is NaN until both devices have been timed. */
static void judge(struct line_up *line_up, const struct pipeline_ports *ports, double apart_s)
{
    const struct overlap *old = ports->config->overlap;
    /* A daemon that has sound need not wait for a stalled one. A daemon that has none must. */
    bool loses_nothing = device_plays(ports) ? !old->device_plays : !old->device_played_lately;
    double block_s = block_s_of(ports);
    line_up->tried_s += block_s;
    line_up->steady_s = loses_nothing || fabs(apart_s) < CLOSE_S ? line_up->steady_s + block_s : 0;
    bool is_overdue = line_up->tried_s > PATIENCE_S;
    if (line_up->steady_s > STEADY_S || output_awaits_device(ports->output) ||
        (is_overdue && device_plays(ports)))
        ports->gauges->is_lining_up = false;
    else if (is_overdue && old->device_played_lately)
        ports->gauges->is_unheard = true;
}

void line_up_step(struct line_up *line_up, struct pipeline *pipeline, double time_s)
{
    const struct pipeline_ports *ports = pipeline_ports(pipeline);
    struct overlap *overlap = pipeline_overlap(pipeline);
    /* The old daemon may have died before the two were lined up. */
    if (!pipeline_is_standing_by(pipeline))
        ports->gauges->is_lining_up = false;
    line_up->grace_s = device_plays(ports) ? GRACE_S : line_up->grace_s - block_s_of(ports);
    if (!overlap)
        return;
    if (overlap == ports->config->overlap)
        overlap->awaits_device = output_awaits_device(ports->output);
    /* Blocks that were rendered ahead would keep a card that opens only once from changing hands. */
    double wait_s = crossover_wait_s(pipeline_crossover(pipeline), pipeline_scene(pipeline));
    double brace_s = fmax(BRACE_S, BRACE_BLOCKS * block_s_of(ports));
    if (wait_s > 0 && wait_s < brace_s && !overlap->awaits_device)
        output_brace(ports->output, monotonic_s() + wait_s + brace_s);
    double heard_offset_s = output_next_heard_s(ports->output) - time_s, old_s = overlap->heard_offset_s;
    output_aim(ports->output, pipeline_is_standing_by(pipeline) ? time_s + old_s : (double)NAN);
    if (overlap != ports->config->overlap) {
        overlap->device_plays = device_plays(ports);
        overlap->device_played_lately = line_up->grace_s > 0;
        overlap->heard_offset_s = heard_offset_s;
    } else if (ports->gauges->is_lining_up) {
        judge(line_up, ports, heard_offset_s - old_s);
    }
}
