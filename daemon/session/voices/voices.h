/* One client's voices as the loop thread knows them, from the message that starts a voice until the audio
 * thread reports its end. These functions check each change and pass it on as a command, and they turn the
 * audio thread's reports into events for the client. clips.c and streams.c start voices through it. Loop
 * thread only.
 *
 * Properties pass through here in a `struct voice_args` as a whole, so a new property needs no change here.
 */
#pragma once

#include "daemon/session/base/memory_quota.h"
#include "daemon/session/voices/curves.h"
#include "daemon/session/voices/limits.h"

/* What a voice plays. Each clip and each stream embeds one of these. */
struct voice_input {
    name_text name;
    const char *failure; /* Why it did not load or can no longer be read, once that is so. */
    int64_t reloads;     /* A clip has been given a new sound so many times. */

    /* For a fed stream: how much has been played, and the length of its queue if that is more than the client
     * asked for (otherwise 0). Both go into `played` events. */
    int64_t played_frames, enlarged_queue_frames;

    /* `played_frames` has grown. This may be NULL. */
    void (*played)(struct voice_input *input);
    /* The voice has ended. This may be NULL. */
    void (*ended)(struct voice_input *input);
    /* The voice is being freed, so the audio thread will read no more samples for it. */
    void (*release)(struct voice_input *input);
};

/* The facts about a voice that never change. */
struct voice_summary {
    uint64_t id;
    enum voice_kind kind;
    int channel;
    struct voice_input *input;
};

/* Is told of every voice that starts or ends, for `monitor`. At a start, `reason` is NULL. */
struct voice_observer {
    void (*notify)(void *owner, const struct identity *client, const struct voice_summary *voice,
                   const enum end_reason *reason, const char *cause);
    void *owner;
};

struct voices_config {
    const struct identity *identity;
    const struct client_hooks *hooks;
    struct outbox *outbox;
    struct world *world;
    struct command_batches *batches;
    struct memory_quota *memory;
    struct curves *curves;
    struct limits *limits;
    const struct channel_tree *channels;
    struct voice_observer observer;
};

struct voices;
struct client_voice;

/* Returns NULL if memory has run out. */
struct voices *voices_open(const struct voices_config *config);
/* Call this only once the world has left the scene. */
void voices_free(struct voices *voices);

/* Returns NULL if there is no such voice, or it has ended. */
struct client_voice *voices_find(const struct voices *voices, uint64_t id);
const struct voice_summary *client_voice_summary(const struct client_voice *voice);

/* A voice is started in three steps. The first reads its properties, and checks everything that does not
 * depend on what it plays. The second allocates it, and returns NULL with the request's fault set if that
 * fails. The third cannot fail; its `media` is NULL if the clip or stream is not ready yet. */
bool voices_check_new(struct voices *voices, struct request *request, struct voice_args *args);
struct client_voice *voices_add(struct voices *voices, struct request *request, enum voice_kind kind,
                                const struct voice_args *args, struct voice_input *input);
void client_voice_start(struct client_voice *voice, const struct request *request,
                        const struct voice_media *media);

/* Gives samples to a voice that was started without them. With NULL, makes the voice fail instead. */
void client_voice_supply(struct client_voice *voice, const struct voice_media *media);
/* Puts a voice in one of its clip's lists. It leaves the list when it ends or is supplied. */
void client_voice_wait_in(struct client_voice *voice, struct list *waiting);
/* Supplies the first `most` voices in such a list, and returns how many that was. Unless `next` is NULL, they
 * then wait in that list. */
int voices_supply_waiting(struct list *waiting, const struct voice_media *media, int most, struct list *next);

/* Moves the voices in `count` such lists to their clip's new sound, or fails the request and changes nothing.
 */
bool voices_reload(struct voices *voices, struct request *request, struct list *const lists[], size_t count,
                   const struct voice_media *media);

/* Tells the audio thread of new frames in a fed stream. The caller has reserved space for the command. */
void client_voice_feed(struct client_voice *voice, struct feed_command feed);

/* Ends the voice for the operator. The caller has reserved space for the command. */
void client_voice_halt(struct client_voice *voice);

/* Each of these handles the method that it is named for. A voice that does not exist is no error, because it
 * may have ended while the message was on its way. */
bool voices_handle_set(struct voices *voices, struct request *request);
bool voices_handle_move(struct voices *voices, struct request *request);
bool voices_handle_stop(struct voices *voices, struct request *request);
bool voices_handle_schedule(struct voices *voices, struct request *request);
bool voices_handle_cancel(struct voices *voices, struct request *request);
/* Does the work of `move` for records that have come in another way. */
bool voices_move(struct voices *voices, struct request *request, const struct move_layout *layout,
                 struct span records);

/* Takes a report from the audio thread, about a voice of any client. An `ended` event is sent at once.
 * `anchor` and `played` events wait for voices_send_updates, so a slow client gets only the newest of each.
 */
void voices_take_event(const struct voice_event *event);
void voices_send_updates(struct voices *voices);
