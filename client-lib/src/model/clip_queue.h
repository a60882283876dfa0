/* Queues of clips. Such a voice is a live fed stream whose frames lie in clips, so its feed counts frames but
 * holds no samples. A clip is measured once its length is known, and only then counts as pushed. Under the
 * library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

struct queued_clip {
    struct list link;
    struct clip *clip;
    int64_t start,
        end; /* its first frame and the one after its last, in the stream; both 0 until it is measured */
};

static inline struct queued_clip *queued_clip_of(const struct list *link)
{
    return CONTAINER(link, struct queued_clip, link);
}

/* Makes the feed of a new queue, with its first clip. Returns NULL if that fails. */
struct feed *clip_queue_make(struct clips *clips, uint64_t first_clip);
/* Lets go of the feed's clips, if it has any. Takes NULL. */
void clip_queue_clear(struct clips *clips, struct feed *feed);

bool clip_queue_add(const struct voices *voices, struct voice *voice, uint64_t clip);
/* Measures the clips that have loaded, drops those that cannot be played, and lets go of those that have
 * been. The last one is always kept, so that a new daemon can be told the queue's format. */
void clip_queue_update(const struct voices *voices, struct voice *voice);
/* Whether a reload has changed the clip's length or format since it was measured. */
bool clip_queue_measure_is_stale(const struct feed *feed, const struct queued_clip *queued);
/* Call it before a daemon is sent a measured clip, which may have been reloaded since. If its length or
 * format has changed, it and the clips behind it are left to be measured again. */
void clip_queue_check_measure(struct feed *feed, struct queued_clip *queued, bool starts_voice);
/* Returns how many clips have yet to finish. */
size_t clip_queue_count(const struct feed *feed);
/* Returns the cause if the queue cannot go on, because its first clip or one that was measured has failed. */
const struct asset *clip_queue_failure(const struct feed *feed);
