/* Every method and event, with the fields of those that are not about properties. Later levels only add. */
#pragma once

#include "protocol/wire/properties.h"

#define ANY_NUMBER RANGE(0, 9e18)

/* clang-format off */
#define HELLO_FIELDS(X, P) \
    X(P, name, NAME, "What the operator sees, and sets a volume by", OPTIONAL) \
    X(P, level, INT, "The highest protocol level that the client knows", RANGE(1, 1e9), INITIAL(1)) \
    X(P, events, BOOL, "Send `ended`, `loaded`, `played`, `error` and `closing`", INITIAL(0)) \
    X(P, anchors, BOOL, "Send `anchor` and `clock`", INITIAL(0))

#define SOURCE_FIELDS(X, P) \
    X(P, name, NAME, "For messages and the operator's tools", OPTIONAL) \
    X(P, data, BYTES, "The bytes, if they fit one message", OPTIONAL) \
    X(P, fd, BOOL, "The bytes are in the regular file whose descriptor comes with this message", INITIAL(0)) \
    X(P, start, COUNT, "Where they start in that file", RANGE(0, 1e18)) \
    X(P, length, COUNT, "How many there are, if not all the rest", RANGE(0, 1e18), OPTIONAL) \
    X(P, format, CHOICE, "For raw little-endian PCM; without it the bytes are an encoded file", \
      CHOICES(sample_format_words), OPTIONAL) \
    X(P, rate, INT, "Raw PCM's frames a second", RANGE(MIN_RATE, MAX_RATE), OPTIONAL) \
    X(P, channels, INT, "Raw PCM's channels, interleaved in WAV order", RANGE(1, MAX_SPEAKERS), OPTIONAL)

#define CLIP_FIELDS(X, P) \
    X(P, clip, ID, "Its id", REQUIRED) \
    X(P, loop_start, COUNT, "First frame of the loop, if not the file's own", ANY_FRAME, OPTIONAL) \
    X(P, loop_end, COUNT, "The frame after the loop's last; 0 is the end of the sound", ANY_FRAME, OPTIONAL)

#define QUEUE_FIELDS(X, P) \
    X(P, queue, TIME, "Seconds that a fed stream's queue holds", RANGE(0.05, 10), INITIAL(0.19))

#define CURVE_FIELDS(X, P) \
    X(P, curve, ID, "Its id", REQUIRED) \
    X(P, points, LIST, "`[[distance, gain], ...]` with distances that never fall", REQUIRED)

#define VARIATIONS_FIELDS(X, P) \
    X(P, clip, ID, "The set's id, among those of clips", REQUIRED) \
    X(P, clips, LIST, "The ids of its clips", REQUIRED) \
    X(P, gain_min, FLOAT, "Lowest factor on gain", ANY_GAIN, INITIAL(1)) \
    X(P, gain_max, FLOAT, "Highest factor on gain", ANY_GAIN, INITIAL(1)) \
    X(P, pitch_min, FLOAT, "Lowest factor on pitch", ANY_PITCH, INITIAL(1)) \
    X(P, pitch_max, FLOAT, "Highest factor on pitch", ANY_PITCH, INITIAL(1)) \
    X(P, seed, COUNT, "The same seed gives the same draws", ANY_NUMBER)

#define UNLOAD_FIELDS(X, P) \
    X(P, clip, ID, "A clip or variation set", OPTIONAL) \
    X(P, curve, ID, "A curve", OPTIONAL)

#define FEED_FIELDS(X, P) \
    X(P, voice, ID, "A fed stream", REQUIRED) \
    X(P, data, BYTES, "Whole frames, no more than its queue has room for", OPTIONAL) \
    X(P, end, BOOL, "No more will come: it finishes when these are played", INITIAL(0))

#define MOVE_FIELDS(X, P) \
    X(P, fields, LIST, "Names of live properties that are floats or vectors", REQUIRED) \
    X(P, data, BYTES, "Records of a u64 voice and those values as f32, little-endian", REQUIRED)

#define STOP_FIELDS(X, P) \
    X(P, voice, ID, "One voice", OPTIONAL) \
    X(P, channel, INT, "The one-shots of this channel and the channels within it", ANY_CHANNEL, OPTIONAL) \
    X(P, all, BOOL, "Loops and streams too, within `channel` if that is given", INITIAL(0)) \
    X(P, with, ID, "Level 2. The fade waits until this voice starts or ends, which makes a crossfade. It overrides " \
      "`fade_at`", OPTIONAL) \
    FADE_FIELDS(X, P)

#define WISH_FIELDS(X, P) \
    X(P, mode, CHOICE, "`auto` follows the device's headphone detection", CHOICES(hrtf_words), REQUIRED)

#define STATE_FIELDS(X, P) \
    X(P, paused, BOOL, "The world is paused", OPTIONAL) \
    X(P, gains, LIST, "`[[channel, factor], ...]`; the other channels get 1", OPTIONAL) \
    FADE_FIELDS(X, P)

#define LIMIT_FIELDS(X, P) \
    X(P, clip, ID, "A clip or variation set; only voices started from now on count", OPTIONAL) \
    X(P, channel, INT, "Or a channel, with the channels within it", ANY_CHANNEL, OPTIONAL) \
    X(P, instances, INT, "Voices at once; 0 for any number", RANGE(0, 1024)) \
    X(P, steal, CHOICE, "Which voice makes room; `none` refuses the new one", CHOICES(steal_words)) \
    X(P, interval, TIME, "Least seconds between starts", ANY_LENGTH)

#define DUCK_FIELDS(X, P) \
    X(P, channel, INT, "The channel that is lowered", ANY_CHANNEL, REQUIRED) \
    X(P, by, INT, "The channel whose sound lowers it", ANY_CHANNEL, REQUIRED) \
    X(P, gain, FLOAT, "Its factor meanwhile; 1 removes the rule", RANGE(0, 1), INITIAL(0.25)) \
    X(P, attack, FLOAT, "Seconds to go down", RANGE(0, 60), INITIAL(0.05)) \
    X(P, release, FLOAT, "Seconds to come back", RANGE(0, 60), INITIAL(0.5))

#define BATCH_FIELDS(X, P) \
    X(P, messages, LIST, "`[[method, args], ...]`", REQUIRED) \
    X(P, time, TIME, "When it was sent, on the mix clock. Read over 0.1 s later, its voices and fades start " \
      "part-way", ANY_TIME, OPTIONAL)

#define ADVANCE_FIELDS(X, P) \
    X(P, frames, COUNT, "How many to put in the output", RANGE(0, 1e10), REQUIRED)

#define VOLUME_FIELDS(X, P) \
    X(P, client, NAME, "A client's name; without it, the master", OPTIONAL) \
    X(P, gain, FLOAT, "Linear gain", RANGE(0, 10), OPTIONAL) \
    X(P, muted, BOOL, "Silences it and keeps its gain", OPTIONAL)

#define STEP_FIELDS(X, P) \
    X(P, client, NAME, "A client's name; without it, the master", OPTIONAL) \
    X(P, gain, FLOAT, "Added to its linear gain", RANGE(-10, 10), OPTIONAL) \
    X(P, decibels, FLOAT, "Or added to its level; a step up from silence starts at -60 dB", RANGE(-120, 120), OPTIONAL)

#define FORGET_FIELDS(X, P) \
    X(P, client, NAME, "A client's name; without it, the master", OPTIONAL)

#define OUTPUT_FIELDS(X, P) \
    X(P, device, TEXT, "The device to use; empty follows the default", OPTIONAL) \
    X(P, hrtf, CHOICE, "`auto` leaves it to the clients' wishes", CHOICES(hrtf_words), OPTIONAL)

#define WATCH_FIELDS(X, P) \
    X(P, on, BOOL, "False ends it", INITIAL(1))

#define WELCOME_FIELDS(X, P) \
    X(P, level, INT, "The protocol level in use: the lower of the client's and the daemon's", RANGE(1, 1e9), REQUIRED) \
    X(P, version, NAME, "The daemon's release", OPTIONAL) \
    X(P, rate, INT, "The output's frames a second", RANGE(MIN_RATE, MAX_RATE), REQUIRED) \
    X(P, block, INT, "Frames in a block", RANGE(1, 1e6), REQUIRED) \
    X(P, channels, INT, "The output's channels", RANGE(1, MAX_SPEAKERS), REQUIRED) \
    X(P, manual, BOOL, "The clock moves only on `advance`", INITIAL(0))

#define CLOCK_FIELDS(X, P) \
    X(P, clock, TIME, "The mix clock: the time of the next block", ANY_TIME, REQUIRED) \
    X(P, monotonic, TIME, "CLOCK_MONOTONIC at that moment", ANY_TIME, REQUIRED) \
    X(P, latency, TIME, "Seconds from the mix to the speaker", ANY_LENGTH) \
    X(P, problem, TEXT, "Why the output is silent; absent while it works", OPTIONAL)

#define ENDED_FIELDS(X, P) \
    X(P, voice, ID, "The voice", REQUIRED) \
    X(P, reason, CHOICE, "Why", CHOICES(end_reason_words), REQUIRED) \
    X(P, message, TEXT, "The cause, when it failed or was refused", OPTIONAL)

#define LOADED_FIELDS(X, P) \
    X(P, clip, ID, "The clip", OPTIONAL) \
    X(P, voice, ID, "Or the stream", OPTIONAL) \
    X(P, frames, COUNT, "Its length", RANGE(1, 1e12), REQUIRED) \
    X(P, rate, INT, "Frames a second", RANGE(MIN_RATE, MAX_RATE), REQUIRED) \
    X(P, channels, INT, "Channels", RANGE(1, MAX_SPEAKERS), REQUIRED) \
    X(P, loop_start, COUNT, "First frame of its loop", ANY_FRAME) \
    X(P, loop_end, COUNT, "The frame after its loop's last; 0 when it names no loop", ANY_FRAME) \
    X(P, warning, TEXT, "What is wrong with it, though it plays", OPTIONAL)

#define PLAYED_FIELDS(X, P) \
    X(P, voice, ID, "A fed stream", REQUIRED) \
    X(P, frames, COUNT, "Frames played since it began", ANY_FRAME, REQUIRED) \
    X(P, queue_frames, COUNT, "Frames that the stream's queue holds, if the daemon made it longer than was asked", \
      ANY_FRAME, OPTIONAL)

#define CLOSING_FIELDS(X, P) \
    X(P, restart, BOOL, "It will execute itself afresh; otherwise it exits", INITIAL(0))

#define ANCHOR_FIELDS(X, P) \
    X(P, voice, ID, "The voice", REQUIRED) \
    X(P, offset, TIME, "Seconds into the sound, counting through repeats", RANGE(0, 1e10), REQUIRED) \
    X(P, speed, TIME, "Seconds of the sound in a second; 0 while it stands still", RANGE(0, 1e4), REQUIRED) \
    X(P, at, TIME, "When it is at `offset`, on the mix clock", ANY_TIME, REQUIRED) \
    X(P, state, CHOICE, "`waiting` is for data, its turn or a source", CHOICES(voice_state_words)) \
    X(P, repeat, INT, "Times through the loop; 0 is without end", RANGE(0, INT32_MAX), OPTIONAL) \
    X(P, seeks, COUNT, "How many `set` messages with `offset` or `loop` it has had", ANY_NUMBER)

#define ERROR_FIELDS(X, P) \
    X(P, code, CHOICE, "The kind of error", CHOICES(fault_words), REQUIRED) \
    X(P, message, TEXT, "A sentence that names the field or file, and the cause", REQUIRED) \
    X(P, method, TEXT, "The method that failed", OPTIONAL) \
    X(P, index, INT, "The entry's place in its `batch` or `move`", RANGE(0, INT32_MAX), OPTIONAL) \
    X(P, voice, ID, "The voice concerned", OPTIONAL) \
    X(P, clip, ID, "The clip concerned", OPTIONAL) \
    X(P, curve, ID, "The curve concerned", OPTIONAL)

#define ACTIVITY_FIELDS(X, P) \
    X(P, clock, TIME, "When, on the mix clock", ANY_TIME, REQUIRED) \
    X(P, client, NAME, "Whose voice it is", REQUIRED) \
    X(P, voice, ID, "The voice", REQUIRED) \
    X(P, name, NAME, "Its clip's or stream's name", REQUIRED) \
    X(P, channel, INT, "Its channel", ANY_CHANNEL, REQUIRED) \
    X(P, reason, CHOICE, "Why it ended; absent when it starts", CHOICES(end_reason_words), OPTIONAL) \
    X(P, message, TEXT, "The cause", OPTIONAL) \
    X(P, missed, COUNT, "Events left out before this one, because the client read too slowly", ANY_NUMBER)

#define MIX_FIELDS(X, P) \
    X(P, data, BYTES, "Interleaved f32 frames of the final mix", REQUIRED) \
    X(P, missed, COUNT, "Frames left out before these, because the client read too slowly", ANY_NUMBER)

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

/* The frames that a fed stream's queue holds. */
int64_t queue_frames(double queue_s, int rate);
size_t frame_bytes(enum sample_format format, int channels);
