/* Every method and event, with the fields of those that are not about properties. Later levels only add. */
#pragma once

#include "protocol/rules/queue.h"
#include "protocol/rules/variation.h"
#include "protocol/wire/properties.h"

#define ANY_NUMBER RANGE(0, 9e18)

/* clang-format off */
#define HELLO_FIELDS(X, P) \
    X(P, name, NAME, OPTIONAL, "What the operator sees, and sets a volume by") \
    X(P, level, INT, 0, "The highest protocol level that the client knows", RANGE(1, 1e9), INITIAL(1)) \
    X(P, events, BOOL, 0, "Send `ended`, `loaded`, `played`, `error` and `closing`", INITIAL(0)) \
    X(P, anchors, BOOL, 0, "Send `anchor` and `clock`", INITIAL(0))

#define SOURCE_FIELDS(X, P) \
    X(P, name, NAME, OPTIONAL, "For messages and the operator's tools") \
    X(P, data, BYTES, OPTIONAL, "The bytes, if they fit one message") \
    X(P, fd, BOOL, 0, "The bytes are in the regular file whose descriptor comes with this message", INITIAL(0)) \
    X(P, start, COUNT, 0, "Where they start in that file", RANGE(0, 1e18)) \
    X(P, length, COUNT, OPTIONAL, "How many there are, if not all the rest", RANGE(0, 1e18)) \
    X(P, format, CHOICE, OPTIONAL, \
      "For raw little-endian PCM; without it the bytes are an encoded file", CHOICES(sample_format_words)) \
    X(P, rate, INT, OPTIONAL, "Raw PCM's frames a second", RANGE(MIN_RATE, MAX_RATE)) \
    X(P, channels, INT, OPTIONAL, "Raw PCM's channels, interleaved in WAV order", RANGE(1, MAX_SPEAKERS))

#define CLIP_FIELDS(X, P) \
    X(P, clip, ID, REQUIRED, "Its id") \
    X(P, loop_start, COUNT, OPTIONAL, "First frame of the loop, if not the file's own", ANY_FRAME) \
    X(P, loop_end, COUNT, OPTIONAL, "The frame after the loop's last; 0 is the end of the sound", ANY_FRAME)

#define QUEUE_FIELDS(X, P) \
    X(P, queue, TIME, 0, "Seconds that a fed stream's queue holds", RANGE(0.05, MAX_QUEUE_S), INITIAL(0.19))

#define CURVE_FIELDS(X, P) \
    X(P, curve, ID, REQUIRED, "Its id") \
    X(P, points, LIST, REQUIRED, "`[[distance, gain], ...]` with distances that never fall")

#define VARIATIONS_FIELDS(X, P) \
    X(P, clip, ID, REQUIRED, "The set's id, among those of clips") \
    X(P, clips, LIST, REQUIRED, "The ids of its clips") \
    X(P, gain_min, FLOAT, 0, "Lowest factor on gain", ANY_GAIN, INITIAL(1)) \
    X(P, gain_max, FLOAT, 0, "Highest factor on gain", ANY_GAIN, INITIAL(1)) \
    X(P, pitch_min, FLOAT, 0, "Lowest factor on pitch", ANY_PITCH, INITIAL(1)) \
    X(P, pitch_max, FLOAT, 0, "Highest factor on pitch", ANY_PITCH, INITIAL(1)) \
    X(P, seed, COUNT, 0, "The same seed gives the same draws", ANY_NUMBER)

#define UNLOAD_FIELDS(X, P) \
    X(P, clip, ID, OPTIONAL, "A clip or variation set") \
    X(P, curve, ID, OPTIONAL, "A curve")

#define FEED_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "A fed stream") \
    X(P, data, BYTES, OPTIONAL, "Whole frames, no more than its queue has room for") \
    X(P, end, BOOL, 0, "No more will come: it finishes when these are played", INITIAL(0))

#define MOVE_FIELDS(X, P) \
    X(P, fields, LIST, REQUIRED, "Names of live properties that are floats or vectors") \
    X(P, data, BYTES, REQUIRED, "Records of a u64 voice and those values as f32, little-endian")

#define STOP_FIELDS(X, P) \
    X(P, voice, ID, OPTIONAL, "One voice") \
    X(P, channel, INT, OPTIONAL, "The one-shots of this channel and the channels within it", ANY_CHANNEL) \
    X(P, all, BOOL, 0, "Loops and streams too, within `channel` if that is given", INITIAL(0)) \
    X(P, with, ID, OPTIONAL | LEVEL_2, \
      "The fade waits until this voice starts or ends, which makes a crossfade. It overrides `fade_at`") \
    FADE_FIELDS(X, P)

#define WISH_FIELDS(X, P) \
    X(P, mode, CHOICE, REQUIRED, "`auto` follows the device's headphone detection", CHOICES(hrtf_words))

#define STATE_FIELDS(X, P) \
    X(P, paused, BOOL, OPTIONAL, "The world is paused") \
    X(P, gains, LIST, OPTIONAL, "`[[channel, factor], ...]`; the other channels get 1") \
    FADE_FIELDS(X, P)

#define LIMIT_FIELDS(X, P) \
    X(P, clip, ID, OPTIONAL, "A clip or variation set; only voices started from now on count") \
    X(P, channel, INT, OPTIONAL, "Or a channel, with the channels within it", ANY_CHANNEL) \
    X(P, instances, INT, 0, "Voices at once; 0 for any number", RANGE(0, 1024)) \
    X(P, steal, CHOICE, 0, "Which voice makes room; `none` refuses the new one", CHOICES(steal_words)) \
    X(P, interval, TIME, 0, "Least seconds between starts", ANY_LENGTH)

#define DUCK_FIELDS(X, P) \
    X(P, channel, INT, REQUIRED, "The channel that is lowered", ANY_CHANNEL) \
    X(P, by, INT, REQUIRED, "The channel whose sound lowers it", ANY_CHANNEL) \
    X(P, gain, FLOAT, 0, "Its factor meanwhile; 1 removes the rule", RANGE(0, 1), INITIAL(0.25)) \
    X(P, attack, FLOAT, 0, "Seconds to go down", RANGE(0, 60), INITIAL(0.05)) \
    X(P, release, FLOAT, 0, "Seconds to come back", RANGE(0, 60), INITIAL(0.5))

#define BATCH_FIELDS(X, P) \
    X(P, messages, LIST, REQUIRED, "`[[method, args], ...]`") \
    X(P, time, TIME, OPTIONAL, \
      "When it was sent, on the mix clock. Read over 0.1 s later, its voices and fades start part-way", ANY_TIME)

#define ADVANCE_FIELDS(X, P) \
    X(P, frames, COUNT, REQUIRED, "How many to put in the output", RANGE(0, 1e10))

#define VOLUME_FIELDS(X, P) \
    X(P, client, NAME, OPTIONAL, "A client's name; without it, the master") \
    X(P, gain, FLOAT, OPTIONAL, "Linear gain", RANGE(0, 10)) \
    X(P, muted, BOOL, OPTIONAL, "Silences it and keeps its gain")

#define STEP_FIELDS(X, P) \
    X(P, client, NAME, OPTIONAL, "A client's name; without it, the master") \
    X(P, gain, FLOAT, OPTIONAL, "Added to its linear gain", RANGE(-10, 10)) \
    X(P, decibels, FLOAT, OPTIONAL, \
      "Or added to its level; a step up from silence starts at -60 dB", RANGE(-120, 120))

#define FORGET_FIELDS(X, P) \
    X(P, client, NAME, OPTIONAL, "A client's name; without it, the master")

#define OUTPUT_FIELDS(X, P) \
    X(P, device, TEXT, OPTIONAL, "The device to use; empty follows the default") \
    X(P, hrtf, CHOICE, OPTIONAL, "`auto` leaves it to the clients' wishes", CHOICES(hrtf_words))

#define WATCH_FIELDS(X, P) \
    X(P, on, BOOL, 0, "False ends it", INITIAL(1))

#define WELCOME_FIELDS(X, P) \
    X(P, level, INT, REQUIRED, \
      "The protocol level in use: the lower of the client's and the daemon's", RANGE(1, 1e9)) \
    X(P, version, NAME, OPTIONAL, "The daemon's release") \
    X(P, rate, INT, REQUIRED, "The output's frames a second", RANGE(MIN_RATE, MAX_RATE)) \
    X(P, block, INT, REQUIRED, "Frames in a block", RANGE(1, 1e6)) \
    X(P, channels, INT, REQUIRED, "The output's channels", RANGE(1, MAX_SPEAKERS)) \
    X(P, manual, BOOL, 0, "The clock moves only on `advance`", INITIAL(0))

#define CLOCK_FIELDS(X, P) \
    X(P, clock, TIME, REQUIRED, "The mix clock: the time of the next block", ANY_TIME) \
    X(P, monotonic, TIME, REQUIRED, "CLOCK_MONOTONIC at that moment", ANY_TIME) \
    X(P, latency, TIME, 0, "Seconds from the mix to the speaker", ANY_LENGTH) \
    X(P, problem, TEXT, OPTIONAL, "Why the output is silent; absent while it works")

#define ENDED_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice") \
    X(P, reason, CHOICE, REQUIRED, "Why", CHOICES(end_reason_words)) \
    X(P, message, TEXT, OPTIONAL, "The cause, when it failed or was refused")

#define LOADED_FIELDS(X, P) \
    X(P, clip, ID, OPTIONAL, "The clip") \
    X(P, voice, ID, OPTIONAL, "Or the stream") \
    X(P, frames, COUNT, REQUIRED, "Its length", RANGE(1, 1e12)) \
    X(P, rate, INT, REQUIRED, "Frames a second", RANGE(MIN_RATE, MAX_RATE)) \
    X(P, channels, INT, REQUIRED, "Channels", RANGE(1, MAX_SPEAKERS)) \
    X(P, loop_start, COUNT, 0, "First frame of its loop", ANY_FRAME) \
    X(P, loop_end, COUNT, 0, "The frame after its loop's last; 0 when it names no loop", ANY_FRAME) \
    X(P, warning, TEXT, OPTIONAL, "What is wrong with it, though it plays")

#define PLAYED_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "A fed stream") \
    X(P, frames, COUNT, REQUIRED, "Frames played since it began", ANY_FRAME) \
    X(P, queue_frames, COUNT, OPTIONAL | LEVEL_2, \
      "Frames that the stream's queue holds, if the daemon made it longer than was asked", ANY_FRAME)

#define CLOSING_FIELDS(X, P) \
    X(P, restart, BOOL, 0, "It will execute itself afresh; otherwise it exits", INITIAL(0))

#define ANCHOR_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice") \
    X(P, offset, TIME, REQUIRED, "Seconds into the sound, counting through repeats", RANGE(0, 1e10)) \
    X(P, speed, TIME, REQUIRED, "Seconds of the sound in a second; 0 while it stands still", RANGE(0, 1e4)) \
    X(P, at, TIME, REQUIRED, "When it is at `offset`, on the mix clock", ANY_TIME) \
    X(P, state, CHOICE, 0, "`waiting` is for data, its turn or a source", CHOICES(voice_state_words)) \
    X(P, repeat, INT, OPTIONAL, "Times through the loop; 0 is without end", RANGE(0, INT32_MAX)) \
    X(P, seeks, COUNT, 0, "How many `set` messages with `offset` or `loop` it has had", ANY_NUMBER)

#define ERROR_FIELDS(X, P) \
    X(P, code, CHOICE, REQUIRED, "The kind of error", CHOICES(fault_words)) \
    X(P, message, TEXT, REQUIRED, "A sentence that names the field or file, and the cause") \
    X(P, method, TEXT, OPTIONAL, "The method that failed") \
    X(P, index, INT, OPTIONAL, "The entry's place in its `batch` or `move`", RANGE(0, INT32_MAX)) \
    X(P, voice, ID, OPTIONAL, "The voice concerned") \
    X(P, clip, ID, OPTIONAL, "The clip concerned") \
    X(P, curve, ID, OPTIONAL, "The curve concerned")

#define ACTIVITY_FIELDS(X, P) \
    X(P, clock, TIME, REQUIRED, "When, on the mix clock", ANY_TIME) \
    X(P, client, NAME, REQUIRED, "Whose voice it is") \
    X(P, voice, ID, REQUIRED, "The voice") \
    X(P, name, NAME, REQUIRED, "Its clip's or stream's name") \
    X(P, channel, INT, REQUIRED, "Its channel", ANY_CHANNEL) \
    X(P, reason, CHOICE, OPTIONAL, "Why it ended; absent when it starts", CHOICES(end_reason_words)) \
    X(P, message, TEXT, OPTIONAL, "The cause") \
    X(P, missed, COUNT, 0, "Events left out before this one, because the client read too slowly", ANY_NUMBER)

#define MIX_FIELDS(X, P) \
    X(P, data, BYTES, REQUIRED, "Interleaved f32 frames of the final mix") \
    X(P, missed, COUNT, 0, "Frames left out before these, because the client read too slowly", ANY_NUMBER)

#define MESSAGE_TABLES(T) \
    T(hello, HELLO, HELLO_FIELDS) T(source, SOURCE, SOURCE_FIELDS) T(clip, CLIP, CLIP_FIELDS) \
    T(queue, QUEUE, QUEUE_FIELDS) T(curve, CURVE, CURVE_FIELDS) T(variations, VARIATIONS, VARIATIONS_FIELDS) \
    T(unload, UNLOAD, UNLOAD_FIELDS) T(feed, FEED, FEED_FIELDS) T(move, MOVE, MOVE_FIELDS) \
    T(stop, STOP, STOP_FIELDS) T(wish, WISH, WISH_FIELDS) T(state, STATE, STATE_FIELDS) \
    T(limit, LIMIT, LIMIT_FIELDS) T(duck, DUCK, DUCK_FIELDS) T(batch, BATCH, BATCH_FIELDS) \
    T(advance, ADVANCE, ADVANCE_FIELDS) T(volume, VOLUME, VOLUME_FIELDS) T(output, OUTPUT, OUTPUT_FIELDS) \
    T(watch, WATCH, WATCH_FIELDS) T(welcome, WELCOME, WELCOME_FIELDS) T(clock, CLOCK, CLOCK_FIELDS) \
    T(ended, ENDED, ENDED_FIELDS) T(loaded, LOADED, LOADED_FIELDS) T(played, PLAYED, PLAYED_FIELDS) \
    T(anchor, ANCHOR, ANCHOR_FIELDS) T(error, ERROR, ERROR_FIELDS) T(activity, ACTIVITY, ACTIVITY_FIELDS) \
    T(mix, MIX, MIX_FIELDS) T(closing, CLOSING, CLOSING_FIELDS) T(step, STEP, STEP_FIELDS) \
    T(forget, FORGET, FORGET_FIELDS)

/* X(name, traits, meaning, its tables...), most frequent first. */
#define METHODS(X) \
    X(move, IN_BATCH, "Changes floats and vectors of many voices at once: the per-frame path. A fade of a " \
      "property that it names ends; the others go on", &move_table) \
    X(play, IN_BATCH, "Starts a one-shot", &voice_table) \
    X(set, IN_BATCH, "Changes a voice's live properties", &voice_table) \
    X(stop, IN_BATCH, "Fades voices out and ends them", &stop_table) \
    X(batch, 0, "Several messages, all heard from the same block on", &batch_table) \
    X(listener, IN_BATCH, "Changes the client's listener and space", &listener_table) \
    X(feed, IN_BATCH, "Adds PCM to a fed stream", &feed_table) \
    X(loop, IN_BATCH, "As `play`, repeating until it is stopped", &voice_table) \
    X(stream, IN_BATCH, "As `play` without `clip`. With `data` or `fd` the daemon streams the file, and replies " \
      "as to `clip`; with only `format`, `rate` and `channels` it is fed", &voice_table, &source_table, \
      &queue_table) \
    X(clip, IN_BATCH, "Loads a clip. The reply comes when it has loaded, with the fields of `loaded`", \
      &clip_table, &source_table) \
    X(curve, IN_BATCH, "Defines a falloff curve, or changes it under the voices that use it", &curve_table) \
    X(variations, IN_BATCH, "Defines a set that plays one of its clips at random, never the same twice running", \
      &variations_table) \
    X(unload, IN_BATCH, "Frees a clip, set or curve once the voices that use it have ended", &unload_table) \
    X(channel, IN_BATCH, "Changes a channel", &channel_table) \
    X(state, IN_BATCH, "Changes the game's mix state", &state_table) \
    X(limit, IN_BATCH, "Limits the voices of a clip or a channel", &limit_table) \
    X(duck, IN_BATCH, "Lowers one channel while another sounds", &duck_table) \
    X(reverb, IN_BATCH, "Changes the client's reverb", &reverb_table) \
    X(hrtf, IN_BATCH, "A wish. It holds while the operator's setting is `auto`; the latest connected wish wins", \
      &wish_table) \
    X(hello, 0, "First on a connection. The reply has the fields of `welcome` and `clock`, and `limits`", \
      &hello_table) \
    X(sync, 0, "Replies once all that was sent before it is accepted, loads included", NULL) \
    X(clock, 0, "Replies at once with the fields of the `clock` event", NULL) \
    X(advance, FOR_OPERATOR, "Manual clock only: waits for loads, puts exactly so many frames in the output, " \
      "then replies with the fields of `clock`", &advance_table) \
    X(status, 0, "Replies with the state of the daemon and its clients", NULL) \
    X(voices, 0, "Replies with the voices that matter most, and why each is as loud as it is", NULL) \
    X(monitor, 0, "Sends `activity` for every voice that starts or ends", &watch_table) \
    X(record, FOR_OPERATOR, "Sends the final mix as `mix` events", &watch_table) \
    X(volume, FOR_OPERATOR, "Sets and saves a volume, and replies with it", &volume_table) \
    X(output, FOR_OPERATOR, "Sets and saves the device or the HRTF mode", &output_table) \
    X(devices, 0, "Replies with a list of the devices' names", NULL) \
    X(restart, FOR_OPERATOR, "The daemon runs `foleyd --check` with its own flags. If that finds a mistake, the " \
      "error names it and the sound plays on; otherwise it replies, fades out and executes itself afresh", NULL) \
    X(step_volume, FOR_OPERATOR, "Level 2. As `volume`, by a step from the present value. A step up stops at a " \
      "gain of 1, and one down at 0", &step_table) \
    X(volumes, FOR_OPERATOR, "Level 2. Replies with a list of the saved volumes, each with the fields of " \
      "`volume`", NULL) \
    X(forget_volume, FOR_OPERATOR, "Level 2. Removes a saved volume, and replies as `volume` does with the one " \
      "that then holds", &forget_table)

/* X(name, meaning) */
#define EVENTS(X) \
    X(ended, "A voice has ended. Once a voice, and never dropped") \
    X(anchor, "A voice has strayed 4 ms from its last anchor, or changed state. Only the newest is kept") \
    X(played, "A fed stream has made room; at least every 20 ms while it plays") \
    X(loaded, "A clip has loaded, or a stream's file is open") \
    X(error, "A notification, an entry of `batch` or `move`, or a load has failed") \
    X(clock, "The mix clock has strayed 1 ms from CLOCK_MONOTONIC, or the output has changed") \
    X(activity, "For `monitor`") \
    X(mix, "For `record`") \
    X(closing, "Level 2. The daemon has begun an orderly end, and will close the connection")
/* clang-format on */

MESSAGE_TABLES(TABLE_DECLARE)

enum method_trait { IN_BATCH = 1, FOR_OPERATOR = 2 };

#define X(name, ...) METHOD_##name,
enum method { METHODS(X) METHOD_COUNT };
#undef X
#define X(name, ...) EVENT_##name,
enum event { EVENTS(X) EVENT_COUNT };
#undef X

/* The names, each list ending with NULL. */
extern const char *const method_words[], *const event_words[];
extern const unsigned method_traits[METHOD_COUNT];

/* A message that is late by no more than this is played whole; a later one starts part-way. */
#define LATE_S 0.1

size_t frame_bytes(enum sample_format format, int channels);

/* Refuses a rule by which a channel would duck itself. */
bool duck_check(const struct duck_args *duck, struct fault *fault);

/* Checks a `variations` message with `count` clips, and starts its sequence of draws. */
bool variations_read(struct variation *variation, const struct variations_args *args, size_t count,
                     struct fault *fault);
/* Makes the next draw and scales the voice's gain and pitch by it. Returns which of the clips to play. */
int variations_draw(struct variation *variation, struct voice_args *voice);
