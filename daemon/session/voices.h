/* A client's voices as the loop thread holds them, from the message that starts one to the news of its end.
 * Loop thread. */
#pragma once

#include "daemon/session/dispatch.h"

struct stream;

struct held_voice {
    uint64_t id;
    UT_hash_handle hh;
    struct client *client;
    enum voice_kind kind;
    int channel;
    bool stopped;  /* it no longer counts against the limit */
    bool silenced; /* and with no fade, so another stop would change nothing */
    struct clip *clip;
    struct stream *stream;
    struct shared *curve, *group;
    unsigned news; /* not yet sent; only the newest anchor and count of frames played are kept */
    struct anchor anchor;
    struct list anchored_link, waiting_link; /* the second for its clip, and at last for its parcel */
    struct voice voice;                      /* the audio thread's, once it has been started */
};

struct held_voice *voices_find(struct client *client, uint64_t id);
const char *voices_name(const struct held_voice *held);

/* Reads the properties of a new voice, and checks all that does not depend on its material. */
bool voices_check_new(struct request *request, struct voice_args *args);
/* Nothing can fail after this. The caller gives it its clip or stream, and starts it. */
struct held_voice *voices_add(struct request *request, enum voice_kind kind, const struct voice_args *args);
void voices_start(struct request *request, struct held_voice *held);

/* What it waited for has loaded, or with NULL has failed. */
void voices_supply(struct held_voice *held, const struct voice_media *ready);

void voices_take_news(const struct voice_event *news);
void voices_send_anchors(struct client *client);

void voices_free_list(struct client *client, struct list *dead);
void voices_free_all(struct client *client);
