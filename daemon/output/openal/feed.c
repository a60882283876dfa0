#include "daemon/output/openal/feed.h"

#include <string.h>

void feed_read(const struct feed_ports *ports, float *samples, int frames, double deadline_s)
{
    if (*ports->phase == DEVICE_PLAYING)
        pull_read(ports->pull, samples, frames, deadline_s);
    else
        memset(samples, 0, (size_t)(frames * ports->config->channels) * sizeof(float));
}
