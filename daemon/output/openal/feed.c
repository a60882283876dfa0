#include "daemon/output/openal/feed.h"

#include "protocol/base/clock.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* No sound card runs this much faster than the clock, or takes this much sound at once. ALSA's null device
 * does, because it keeps no time at all. */
#define FASTEST_SPEED 1.01
#define LONGEST_BURST_S 0.5

static void keep_pace(struct feed_pace *pace, double length_s)
{
    double now_s = monotonic_s();
    pace->heard_until_s = MAX(pace->heard_until_s, now_s) + length_s / FASTEST_SPEED;
    if (pace->heard_until_s > now_s + LONGEST_BURST_S)
        usleep((useconds_t)(1e6 * (pace->heard_until_s - now_s - LONGEST_BURST_S)));
}

void feed_read(const struct feed_ports *ports, struct feed_pace *pace, float *samples, int frames,
               double deadline_s)
{
    if (*ports->phase == DEVICE_PLAYING)
        pull_read(ports->pull, samples, frames, deadline_s,
                  *ports->origin_s + (double)pace->frames / ports->config->rate);
    else
        memset(samples, 0, (size_t)(frames * ports->config->channels) * sizeof(float));
    pace->frames += frames;
    keep_pace(pace, (double)frames / ports->config->rate);
}
