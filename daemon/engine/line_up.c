#include "daemon/engine/line_up.h"

#include "protocol/base/clock.h"

#include <math.h>

/* A stream that has just started may still slip, so it must stay this close for this long. */
#define CLOSE_S 0.0002
#define STEADY_S 0.06
/* After this long, a device that plays is taken as it is, and one that does not is given up. */
#define PATIENCE_S 3.0
/* In the crossfade's first block, every voice gets a source or loses one, which can take several blocks'
 * time. So both daemons render ahead from this long before it until this long after it. */
#define BRACE_S 0.04

/* Either offset is NaN while that daemon's device does not play. */
static void judge(struct line_up *line_up, const struct pipeline_ports *ports, double old_s, double new_s)
{
    double block_s = (double)ports->config->mixer.block_frames / ports->config->mixer.rate;
    line_up->tried_s += block_s;
    line_up->steady_s = isnan(old_s) || fabs(new_s - old_s) < CLOSE_S ? line_up->steady_s + block_s : 0;
    bool is_overdue = line_up->tried_s > PATIENCE_S;
    if (line_up->steady_s > STEADY_S || output_awaits_device(ports->output) || (is_overdue && !isnan(new_s)))
        ports->gauges->is_lining_up = false;
    else if (is_overdue && !isnan(old_s))
        ports->gauges->is_unheard = true;
}

void line_up_step(struct line_up *line_up, struct pipeline *pipeline, double time_s)
{
    const struct pipeline_ports *ports = pipeline_ports(pipeline);
    struct overlap *overlap = pipeline_overlap(pipeline);
    if (!overlap)
        return;
    if (overlap == ports->config->overlap)
        overlap->awaits_device = output_awaits_device(ports->output);
    /* Blocks that were rendered ahead would keep a card that opens only once from changing hands. */
    double wait_s = crossover_wait_s(pipeline_crossover(pipeline), pipeline_scene(pipeline));
    if (wait_s > 0 && wait_s < BRACE_S && !overlap->awaits_device)
        output_brace(ports->output, monotonic_s() + wait_s + BRACE_S);
    double heard_offset_s = output_next_heard_s(ports->output) - time_s, old_s = overlap->heard_offset_s;
    output_aim(ports->output, pipeline_is_standing_by(pipeline) ? time_s + old_s : (double)NAN);
    if (overlap != ports->config->overlap)
        overlap->heard_offset_s = heard_offset_s;
    else if (ports->gauges->is_lining_up)
        judge(line_up, ports, old_s, heard_offset_s);
}
