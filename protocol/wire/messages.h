/* The list of every method and event, and the tables of their fields. properties.h and effects.h have the
 * rest, and table.h explains the form of a row. The texts become the reference in docs/protocol.md, by "make
 * reference". A later protocol level may add to these tables, but must not change or remove anything. Any
 * thread may call the functions. */
#pragma once

#include "protocol/rules/queue.h"
#include "protocol/rules/variation.h"
#include "protocol/wire/effects.h"

#define ANY_NUMBER RANGE(0, 9e18)

/* clang-format off */
#define HELLO_FIELDS(X, P) \
    X(P, name, NAME, OPTIONAL, \
      "The client's name. The operator sees it in `foleyctl`, and sets the client's volume by it") \
    X(P, level, INT, 0, "The highest protocol level that the client knows", RANGE(1, 1e9), INITIAL(1)) \
    X(P, events, BOOL, 0, \
      "True asks for the events `ended`, `loaded`, `played`, `error` and `closing`", INITIAL(0)) \
    X(P, anchors, BOOL, 0, \
      "True asks for the events `anchor` and `clock`, by which a client can follow its voices' positions", \
      INITIAL(0)) \
    X(P, fd, BOOL, LEVEL_2, \
      "True offers the daemon shared memory, whose descriptor comes with this message", INITIAL(0)) \
    X(P, follows, BOOL, LEVEL_2, "True asks for the event `handover`, and promises to answer it", INITIAL(0))

#define FOLLOW_FIELDS(X, P) \
    X(P, fd, BOOL, 0, \
      "True means that one end of a socket pair comes with this message. The new daemon takes it as a " \
      "connection", INITIAL(0)) \
    X(P, ready, BOOL, 0, "True means that the new daemon has loaded all the client's sound", INITIAL(0))

#define HANDOVER_FIELDS(X, P) \
    X(P, patience, TIME, REQUIRED, \
      "The client is left behind if it sends no `follow` for this many seconds before it is ready", \
      RANGE(0.1, 60))

#define SOURCE_FIELDS(X, P) \
    X(P, name, NAME, OPTIONAL, "A name for the sound, shown in error messages and in `foleyctl`") \
    X(P, data, BYTES, OPTIONAL, "The sound's bytes, if they fit in one message") \
    X(P, fd, BOOL, 0, \
      "True means that the bytes are in the regular file whose descriptor comes with this message", \
      INITIAL(0)) \
    X(P, start, COUNT, 0, "The offset in that file at which the bytes start", RANGE(0, 1e18)) \
    X(P, length, COUNT, OPTIONAL, \
      "The number of bytes to use. Without it, all the rest of the file is used", RANGE(0, 1e18)) \
    X(P, format, CHOICE, OPTIONAL, \
      "The sample format of raw little-endian PCM. Without it, the bytes are an encoded sound file", \
      CHOICES(sample_format_words)) \
    X(P, rate, INT, OPTIONAL, "The sample rate of raw PCM, in frames a second", RANGE(MIN_RATE, MAX_RATE)) \
    X(P, channels, INT, OPTIONAL, \
      "The number of channels of raw PCM, which are interleaved in WAV order", RANGE(1, MAX_SPEAKERS))

#define CLIP_FIELDS(X, P) \
    X(P, clip, ID, REQUIRED, "The id that the client gives the new clip") \
    X(P, loop_start, COUNT, OPTIONAL, \
      "The first frame of the loop. It replaces the file's own loop point", ANY_FRAME) \
    X(P, loop_end, COUNT, OPTIONAL, \
      "The frame after the last frame of the loop; 0 means the end of the sound", ANY_FRAME) \
    X(P, speakers, BYTES, OPTIONAL | LEVEL_2, \
      "One byte for each channel, which replaces the sound's own layout. 0 to 8 are left, right, centre, " \
      "LFE, back left, back right, side left, side right and back centre")

#define RELOAD_FIELDS(X, P) \
    X(P, clip, ID, REQUIRED, "The clip that gets a new sound. If there is none with this id, it is made") \
    X(P, from, ID, REQUIRED, \
      "The clip whose sound it takes, and whose id is then free. It must have loaded, and be in no use")

#define EXCERPT_FIELDS(X, P) \
    X(P, clip, ID, REQUIRED, "A clip that has loaded") \
    X(P, first, COUNT, 0, "The first frame that is wanted", ANY_FRAME)

#define PIECE_FIELDS(X, P) \
    EXCERPT_FIELDS(X, P) \
    X(P, format, CHOICE, REQUIRED, "The sample format of `data`", CHOICES(sample_format_words)) \
    X(P, speakers, BYTES, REQUIRED, "What each channel is for, as in `clip`") \
    X(P, data, BYTES, REQUIRED, "Whole frames of little-endian PCM, up to 192 KiB")

#define QUEUE_FIELDS(X, P) \
    X(P, queue, TIME, 0, \
      "How many seconds of sound the queue of a fed stream holds", RANGE(SHORT_QUEUE_S, MAX_QUEUE_S), \
      INITIAL(0.19)) \
    X(P, queue_frames, COUNT, OPTIONAL | LEVEL_2, \
      "The exact length of the queue in frames, instead of `queue`. It may be 0.02 to 10 seconds' worth, " \
      "and the daemon never makes it longer", ANY_FRAME) \
    X(P, live, BOOL, LEVEL_2, \
      "True makes a fed stream play each frame as soon as it can, and keep none back for a fade-out", \
      INITIAL(0)) \
    X(P, ring, BOOL, LEVEL_2, \
      "True means that the descriptor of `fd` is a shared ring, from which the daemon reads the frames of " \
      "a fed stream. It needs `queue_frames`", INITIAL(0))

#define CURVE_FIELDS(X, P) \
    X(P, curve, ID, REQUIRED, "The id of the curve to define or change") \
    X(P, points, LIST, REQUIRED, \
      "`[[distance, gain], ...]`, with each distance at least as large as the one before")

#define VARIATIONS_FIELDS(X, P) \
    X(P, clip, ID, REQUIRED, "The id that the client gives the set. Sets and clips share one range of ids") \
    X(P, clips, LIST, REQUIRED, "The ids of the clips in the set") \
    X(P, gain_min, FLOAT, 0, "The lowest random factor on a voice's gain", ANY_GAIN, INITIAL(1)) \
    X(P, gain_max, FLOAT, 0, "The highest random factor on a voice's gain", ANY_GAIN, INITIAL(1)) \
    X(P, pitch_min, FLOAT, 0, "The lowest random factor on a voice's pitch", ANY_PITCH, INITIAL(1)) \
    X(P, pitch_max, FLOAT, 0, "The highest random factor on a voice's pitch", ANY_PITCH, INITIAL(1)) \
    X(P, seed, COUNT, 0, \
      "The seed of the random choices. The same seed gives the same sequence", ANY_NUMBER)

#define UNLOAD_FIELDS(X, P) \
    X(P, clip, ID, OPTIONAL, "The clip or variation set to free") \
    X(P, curve, ID, OPTIONAL, "The curve to free") \
    X(P, zone, ID, OPTIONAL | LEVEL_2, "The reverb zone to remove. Its tail rings out")

#define FEED_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The fed stream to add to") \
    X(P, data, BYTES, OPTIONAL, "Whole frames of PCM, no more than the stream's queue has room for") \
    X(P, end, BOOL, 0, \
      "True means that no more data will come, so the stream finishes when its queue has played", \
      INITIAL(0))

#define ENQUEUE_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The queue of clips to add to") \
    X(P, clip, ID, OPTIONAL, "A clip that has loaded, with the rate and channels of the queue's first") \
    X(P, end, BOOL, 0, \
      "True means that no more clips will come, so the voice finishes when its queue has played", INITIAL(0))

#define MOVE_FIELDS(X, P) \
    X(P, fields, LIST, REQUIRED, \
      "The names of the properties to change. Each must be a live float or vector") \
    X(P, data, BYTES, REQUIRED, \
      "One record for each voice: its id as a u64, then the values of `fields` in order as f32, all " \
      "little-endian")

#define STOP_FIELDS(X, P) \
    X(P, voice, ID, OPTIONAL, "Stops this one voice") \
    X(P, channel, INT, OPTIONAL, \
      "Stops the one-shots of this channel and of the channels within it", ANY_CHANNEL) \
    X(P, all, BOOL, 0, \
      "True stops loops and streams too. With `channel`, it stops only those of that channel and the " \
      "channels within it", INITIAL(0)) \
    X(P, with, ID, OPTIONAL | LEVEL_2, \
      "The fade-out waits until this other voice starts or is stopped, which makes a crossfade. Nothing " \
      "stops if that voice fails, is refused or is unknown. It overrides `fade_at`") \
    FADE_FIELDS(X, P) \
    MOMENT_FIELDS(X, P)

#define MOMENT_FIELDS(X, P) \
    X(P, at, TIME, OPTIONAL | LEVEL_2, \
      "The time on the mix clock that this waits for. A pause of the voice postpones it", ANY_TIME) \
    X(P, sync, ID, OPTIONAL | LEVEL_2, "The voice whose next beat or bar this waits for, instead of `at`") \
    X(P, quantize, CHOICE, LEVEL_2, "What `sync` waits for", CHOICES(quantize_words))

#define SCHEDULE_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice to change") \
    X(P, property, CHOICE, REQUIRED, "The property that is to fade", CHOICES(fade_property_words)) \
    X(P, value, FLOAT, REQUIRED, "Its new value, within that property's range", RANGE(-1e9, 1e9)) \
    X(P, fade, TIME, 0, "The seconds that the change takes", ANY_LENGTH) \
    X(P, cue, ID, OPTIONAL, "A number of the client's choosing, which comes back in the `cue` event") \
    MOMENT_FIELDS(X, P)

#define CANCEL_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice concerned") \
    X(P, start, BOOL, 0, \
      "True ends the voice as `cancelled` if it still waits for `at`, `after` or `sync`. Voices that were " \
      "to stop `with` it play on", INITIAL(1)) \
    X(P, stop, BOOL, 0, "True cancels a stop that waits for `at`, `sync` or `with`", INITIAL(1)) \
    X(P, fades, BOOL, 0, "True cancels the fades from `schedule` that have not begun", INITIAL(1))

#define WISH_FIELDS(X, P) \
    X(P, mode, CHOICE, REQUIRED, \
      "The mode that the client asks for. `auto` turns HRTF on when the device is detected as headphones", \
      CHOICES(hrtf_words))

#define STATE_FIELDS(X, P) \
    X(P, paused, BOOL, OPTIONAL, "True pauses the client's world, and false resumes it") \
    X(P, gains, LIST, OPTIONAL, \
      "`[[channel, factor], ...]`: a factor on the gain of each listed channel. The other channels get 1") \
    FADE_FIELDS(X, P)

#define LIMIT_FIELDS(X, P) \
    X(P, clip, ID, OPTIONAL, \
      "The clip or variation set to limit. Only voices that start from now on are counted") \
    X(P, channel, INT, OPTIONAL, \
      "The channel to limit, instead of a clip. Voices of the channels within it count too", ANY_CHANNEL) \
    X(P, instances, INT, 0, "The most voices that may play at once; 0 allows any number", RANGE(0, 1024)) \
    X(P, steal, CHOICE, 0, \
      "Which playing voice is ended to make room for a new one. `none` refuses the new voice instead", \
      CHOICES(steal_words)) \
    X(P, interval, TIME, 0, "The shortest time between two starts, in seconds", ANY_LENGTH)

#define DUCK_FIELDS(X, P) \
    X(P, channel, INT, REQUIRED, "The channel that is lowered", ANY_CHANNEL) \
    X(P, by, INT, REQUIRED, "The channel whose sound causes the lowering", ANY_CHANNEL) \
    X(P, gain, FLOAT, 0, \
      "The factor on `channel` while `by` sounds; 1 removes the rule", RANGE(0, 1), INITIAL(0.25)) \
    X(P, attack, FLOAT, 0, "The seconds that `channel` takes to go down", RANGE(0, 60), INITIAL(0.05)) \
    X(P, release, FLOAT, 0, "The seconds that `channel` takes to come back up", RANGE(0, 60), INITIAL(0.5))

#define BATCH_FIELDS(X, P) \
    X(P, messages, LIST, REQUIRED, "The messages, as `[[method, args], ...]`") \
    X(P, time, TIME, OPTIONAL, \
      "When the batch was sent, on the mix clock. If the daemon reads it more than 0.1 s later, its voices " \
      "and fades start part-way, as if it had come on time", ANY_TIME) \
    X(P, frame, INT, OPTIONAL | LEVEL_2, \
      "The number of a table of moves in the shared memory, which takes effect after the messages", \
      RANGE(1, INT32_MAX))

#define ADVANCE_FIELDS(X, P) \
    X(P, frames, COUNT, REQUIRED, "The number of frames to put in the output", RANGE(0, 1e10))

#define VOLUME_FIELDS(X, P) \
    X(P, client, NAME, OPTIONAL, "The name of a client. Without it, the message is about the master volume") \
    X(P, gain, FLOAT, OPTIONAL, "The new volume, as a linear gain", RANGE(0, 10)) \
    X(P, muted, BOOL, OPTIONAL, "True mutes. The gain is kept for when the mute ends")

#define STEP_FIELDS(X, P) \
    X(P, client, NAME, OPTIONAL, "The name of a client. Without it, the message is about the master volume") \
    X(P, gain, FLOAT, OPTIONAL, "An amount to add to the linear gain", RANGE(-10, 10)) \
    X(P, decibels, FLOAT, OPTIONAL, \
      "An amount to add to the level in decibels, instead of `gain`. A step up from silence starts at -60 " \
      "dB", RANGE(-120, 120))

#define FORGET_FIELDS(X, P) \
    X(P, client, NAME, OPTIONAL, "The name of a client. Without it, the message is about the master volume")

#define TRIM_FIELDS(X, P) \
    X(P, client, NAME, REQUIRED, "The name of a client, which need not be connected") \
    X(P, channel, INT, REQUIRED, "The number of one of its channels", ANY_CHANNEL) \
    X(P, gain, FLOAT, OPTIONAL, \
      "The trim, which is a factor on whatever gain the client gives the channel", RANGE(0, 10)) \
    X(P, muted, BOOL, OPTIONAL, "True silences the channel and the channels within it") \
    X(P, solo, BOOL, OPTIONAL, \
      "While any of a client's channels is solo, only those and the channels within them are heard from it")

#define TARGET_FIELDS(X, P) \
    X(P, client, NAME, REQUIRED, "The name of a client") \
    X(P, pid, INT, OPTIONAL, \
      "The id of its process. Without it, the message is about every client of that name", \
      RANGE(0, INT32_MAX))

#define HALT_FIELDS(X, P) \
    TARGET_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The id of the voice, as `voices` lists it")

#define MEASURE_FIELDS(X, P) \
    X(P, reset, BOOL, 0, "True starts every meter's measurement afresh", INITIAL(0))

#define METER_FIELDS(X, P) \
    WATCH_FIELDS(X, P) \
    X(P, channels, LIST, OPTIONAL, "The numbers of the channels whose levels are wanted too") \
    X(P, voices, LIST, OPTIONAL, "The ids of the voices whose levels are wanted too")

#define OUTPUT_FIELDS(X, P) \
    X(P, device, TEXT, OPTIONAL, \
      "The name of the device to use. An empty name follows the system's default device") \
    X(P, hrtf, CHOICE, OPTIONAL, \
      "The operator's HRTF setting. `auto` lets clients choose, with the `hrtf` method", \
      CHOICES(hrtf_words))

#define DEVICES_FIELDS(X, P) \
    X(P, names, LIST, REQUIRED, "The names of the sound devices, with the system's default first") \
    X(P, device, TEXT, REQUIRED, "The device in use. It is empty if there is none") \
    X(P, wanted, TEXT, REQUIRED, \
      "The device that the operator has chosen. It is empty if the daemon follows the default") \
    X(P, may_choose, BOOL, 0, "True means that this client may send `output`", INITIAL(0))

#define WATCH_FIELDS(X, P) \
    X(P, on, BOOL, 0, "True starts the events, and false stops them", INITIAL(1))

#define RECORDING_FIELDS(X, P) \
    WATCH_FIELDS(X, P) \
    X(P, client, NAME, OPTIONAL | LEVEL_2, \
      "Asks only for the submix of the clients with this name, after its limiter and the volumes. It is " \
      "silent while no such client plays. At most 8 names can be recorded at once")

#define WELCOME_FIELDS(X, P) \
    X(P, level, INT, REQUIRED, \
      "The protocol level in use, which is the lower of the client's and the daemon's", RANGE(1, 1e9)) \
    X(P, version, NAME, OPTIONAL, "The daemon's release number") \
    X(P, rate, INT, REQUIRED, "The sample rate of the mix, in frames a second", RANGE(MIN_RATE, MAX_RATE)) \
    X(P, block, INT, REQUIRED, "The number of frames that the daemon mixes at a time", RANGE(1, 1e6)) \
    X(P, channels, INT, REQUIRED, "The number of speaker channels in the mix", RANGE(1, MAX_SPEAKERS)) \
    X(P, manual, BOOL, 0, "True means that the mix clock moves only on `advance`", INITIAL(0)) \
    X(P, loads, INT, LEVEL_2, "How many loads the client can leave unanswered before the daemon may stop " \
      "reading its other messages", RANGE(1, 1e6), INITIAL(16)) \
    X(P, activated, BOOL, LEVEL_2, "True means that systemd holds the socket, so that another daemon will " \
      "answer on it if this one dies", INITIAL(0)) \
    X(P, shared, BOOL, LEVEL_2, "True means that the daemon has mapped the shared memory", INITIAL(0)) \
    X(P, shared_problem, TEXT, OPTIONAL | LEVEL_2, "Why it has not, if the client offered any")

#define CLOCK_FIELDS(X, P) \
    X(P, clock, TIME, REQUIRED, \
      "The reading of the mix clock, which is the time of the next block to be mixed", ANY_TIME) \
    X(P, monotonic, TIME, REQUIRED, "The reading of CLOCK_MONOTONIC at the same moment", ANY_TIME) \
    X(P, latency, TIME, 0, "The seconds that sound takes from the mix to the speaker", ANY_LENGTH) \
    X(P, problem, TEXT, OPTIONAL, "Why the output is silent. It is absent while the output works")

#define ENDED_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice that ended") \
    X(P, reason, CHOICE, REQUIRED, "Why it ended", CHOICES(end_reason_words)) \
    X(P, message, TEXT, OPTIONAL, "A sentence that gives the cause, if the voice failed or was refused")

#define LOADED_FIELDS(X, P) \
    X(P, clip, ID, OPTIONAL, "The clip that loaded") \
    X(P, voice, ID, OPTIONAL, "The stream whose file was opened, instead of a clip") \
    X(P, frames, COUNT, REQUIRED, "The length of the sound, in frames", RANGE(1, 1e12)) \
    X(P, rate, INT, REQUIRED, "The sample rate of the sound, in frames a second", RANGE(MIN_RATE, MAX_RATE)) \
    X(P, channels, INT, REQUIRED, "The number of channels in the sound", RANGE(1, MAX_SPEAKERS)) \
    X(P, loop_start, COUNT, 0, "The first frame of the sound's loop", ANY_FRAME) \
    X(P, loop_end, COUNT, 0, \
      "The frame after the last frame of the loop; 0 when the sound has no loop points", ANY_FRAME) \
    X(P, warning, TEXT, OPTIONAL, \
      "What is wrong with a sound that plays all the same, such as a truncated file")

#define PLAYED_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The fed stream") \
    X(P, frames, COUNT, REQUIRED, "The number of frames played since the stream began", ANY_FRAME) \
    X(P, queue_frames, COUNT, OPTIONAL | LEVEL_2, \
      "The number of frames that the stream's queue holds, if the daemon made it longer than the client " \
      "asked", ANY_FRAME)

#define CLOSING_FIELDS(X, P) \
    X(P, restart, BOOL, 0, \
      "True means that another daemon has taken over, and false that none is known to come", INITIAL(0))

#define WAKE_FIELDS(X, P) \
    X(P, events, COUNT, 0, "How many events the daemon has written there, modulo 2^32", ANY_NUMBER)

#define ANCHOR_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice that the anchor describes") \
    X(P, offset, TIME, REQUIRED, \
      "How many seconds into its sound the voice is, counting every repeat", RANGE(0, 1e10)) \
    X(P, speed, TIME, REQUIRED, \
      "How many seconds of the sound play in one second; 0 while the voice stands still", RANGE(0, 1e4)) \
    X(P, at, TIME, REQUIRED, "The time on the mix clock at which the voice is at `offset`", ANY_TIME) \
    X(P, state, CHOICE, 0, \
      "The voice's state. A `waiting` voice waits for its data, its turn to start or a source", \
      CHOICES(voice_state_words)) \
    X(P, repeat, INT, OPTIONAL, \
      "How many times the voice plays its loop; 0 means without end", RANGE(0, INT32_MAX)) \
    X(P, seeks, COUNT, 0, \
      "How many `set` messages with `offset` or `loop` the voice has had. By it a client can tell an " \
      "anchor that is older than its last seek", ANY_NUMBER)

#define BEAT_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice whose beat it is") \
    X(P, bar, COUNT, REQUIRED, \
      "The bar's number in the sound, from 0. A loop has the same numbers in each round", ANY_NUMBER) \
    X(P, beat, INT, REQUIRED, "The beat's number in its bar, from 0", RANGE(0, 1023)) \
    X(P, at, TIME, REQUIRED, "The time of the beat on the mix clock", ANY_TIME) \
    X(P, offset, TIME, REQUIRED, \
      "How many seconds into the sound the beat lies, counting every repeat", RANGE(0, 1e10)) \
    X(P, seeks, COUNT, 0, "As in `anchor`", ANY_NUMBER)

#define CUE_FIELDS(X, P) \
    X(P, voice, ID, REQUIRED, "The voice that stops or changes") \
    X(P, at, TIME, REQUIRED, "The time on the mix clock at which the fade begins", ANY_TIME) \
    X(P, fade, TIME, REQUIRED, "The seconds that it takes", ANY_LENGTH) \
    X(P, property, CHOICE, OPTIONAL, \
      "The property that fades. It is absent for a stop", CHOICES(fade_property_words)) \
    X(P, cue, ID, OPTIONAL, "The number that the client gave in `schedule`")

#define ERROR_FIELDS(X, P) \
    X(P, code, CHOICE, REQUIRED, "The kind of error", CHOICES(fault_words)) \
    X(P, message, TEXT, REQUIRED, "A sentence that names the field or file, and the cause") \
    X(P, method, TEXT, OPTIONAL, "The method that failed") \
    X(P, index, INT, OPTIONAL, \
      "The index of the failed entry in its `batch` or `move`", RANGE(0, INT32_MAX)) \
    X(P, voice, ID, OPTIONAL, "The voice concerned") \
    X(P, clip, ID, OPTIONAL, "The clip concerned") \
    X(P, curve, ID, OPTIONAL, "The curve concerned")

#define ACTIVITY_FIELDS(X, P) \
    X(P, clock, TIME, REQUIRED, "When the voice started or ended, on the mix clock", ANY_TIME) \
    X(P, client, NAME, REQUIRED, "The name of the client that owns the voice") \
    X(P, voice, ID, REQUIRED, "The voice's id") \
    X(P, name, NAME, REQUIRED, "The name of the voice's clip or stream") \
    X(P, channel, INT, REQUIRED, "The voice's channel", ANY_CHANNEL) \
    X(P, reason, CHOICE, OPTIONAL, \
      "Why the voice ended. It is absent when the voice starts", CHOICES(end_reason_words)) \
    X(P, message, TEXT, OPTIONAL, "A sentence that gives the cause") \
    X(P, missed, COUNT, 0, \
      "How many events were left out before this one, because the client read too slowly", ANY_NUMBER)

#define MIX_FIELDS(X, P) \
    X(P, data, BYTES, REQUIRED, "Frames of the final mix or of the client's submix, as interleaved f32") \
    X(P, missed, COUNT, 0, \
      "How many frames were left out before these, because the client read too slowly", ANY_NUMBER)

#define ANY_LOUDNESS RANGE(-1000, 1000)

#define READING_FIELDS(X, P) \
    X(P, at, TIME, REQUIRED, "The time on the mix clock up to which the sound has been measured", ANY_TIME) \
    X(P, peak, FLOAT, 0, "The largest recent sample. It falls by 29 dB a second", RANGE(0, 1e9)) \
    X(P, rms, FLOAT, 0, "The root mean square of the last sixtieth of a second", RANGE(0, 1e9)) \
    X(P, max_peak, FLOAT, 0, "The largest sample since the meter started", RANGE(0, 1e9)) \
    X(P, momentary, FLOAT, OPTIONAL, \
      "The loudness of the last 0.4 s, in LUFS. Like the next two, it is absent in silence, and until there " \
      "is enough sound to measure", ANY_LOUDNESS) \
    X(P, short_term, FLOAT, OPTIONAL, "The loudness of the last 3 s, in LUFS", ANY_LOUDNESS) \
    X(P, integrated, FLOAT, OPTIONAL, "The gated loudness since the meter started, in LUFS", ANY_LOUDNESS) \
    X(P, seconds, TIME, 0, "How long ago the meter started", RANGE(0, 1e10)) \
    X(P, channels, LIST, OPTIONAL, \
      "`[[channel, level], ...]`: an estimate of the peak of each wanted channel that sounds, after its " \
      "voices' gains") \
    X(P, voices, LIST, OPTIONAL, \
      "`[[voice, level], ...]`: the peak of each wanted voice that is real, before any gain")

/* Each entry is T(name of the struct and the table, prefix of the field numbers, list of fields). */
#define MESSAGE_TABLES(T) \
    T(hello, HELLO, HELLO_FIELDS) T(source, SOURCE, SOURCE_FIELDS) T(clip, CLIP, CLIP_FIELDS) \
    T(queue, QUEUE, QUEUE_FIELDS) T(curve, CURVE, CURVE_FIELDS) T(variations, VARIATIONS, VARIATIONS_FIELDS) \
    T(schedule, SCHEDULE, SCHEDULE_FIELDS) T(cancel, CANCEL, CANCEL_FIELDS) T(beat, BEAT, BEAT_FIELDS) \
    T(cue, CUE, CUE_FIELDS) \
    T(unload, UNLOAD, UNLOAD_FIELDS) T(feed, FEED, FEED_FIELDS) T(move, MOVE, MOVE_FIELDS) \
    T(stop, STOP, STOP_FIELDS) T(wish, WISH, WISH_FIELDS) T(state, STATE, STATE_FIELDS) \
    T(limit, LIMIT, LIMIT_FIELDS) T(duck, DUCK, DUCK_FIELDS) T(batch, BATCH, BATCH_FIELDS) \
    T(advance, ADVANCE, ADVANCE_FIELDS) T(volume, VOLUME, VOLUME_FIELDS) T(output, OUTPUT, OUTPUT_FIELDS) \
    T(devices, DEVICES, DEVICES_FIELDS) \
    T(reload, RELOAD, RELOAD_FIELDS) T(excerpt, EXCERPT, EXCERPT_FIELDS) T(piece, PIECE, PIECE_FIELDS) \
    T(watch, WATCH, WATCH_FIELDS) T(welcome, WELCOME, WELCOME_FIELDS) T(clock, CLOCK, CLOCK_FIELDS) \
    T(ended, ENDED, ENDED_FIELDS) T(loaded, LOADED, LOADED_FIELDS) T(played, PLAYED, PLAYED_FIELDS) \
    T(anchor, ANCHOR, ANCHOR_FIELDS) T(error, ERROR, ERROR_FIELDS) T(activity, ACTIVITY, ACTIVITY_FIELDS) \
    T(wake, WAKE, WAKE_FIELDS) T(follow, FOLLOW, FOLLOW_FIELDS) T(handover, HANDOVER, HANDOVER_FIELDS) \
    T(mix, MIX, MIX_FIELDS) T(closing, CLOSING, CLOSING_FIELDS) T(step, STEP, STEP_FIELDS) \
    T(trim, TRIM, TRIM_FIELDS) T(target, TARGET, TARGET_FIELDS) T(halt, HALT, HALT_FIELDS) \
    T(measure, MEASURE, MEASURE_FIELDS) T(meter, METER, METER_FIELDS) T(reading, READING, READING_FIELDS) \
    T(forget, FORGET, FORGET_FIELDS) T(recording, RECORDING, RECORDING_FIELDS) \
    T(enqueue, ENQUEUE, ENQUEUE_FIELDS)

/* Each row is X(name, traits, meaning, its tables...). The most frequent methods come first, because a method
 * is found by searching this list from the top. */
#define METHODS(X) \
    X(move, IN_BATCH, \
      "Changes floats and vectors of many voices at once, and is meant to be sent every frame. It ends a " \
      "running fade of any property that it names. Fades of other properties go on", &move_table) \
    X(play, IN_BATCH, "Starts a one-shot, which is a voice that plays a clip and then ends", &voice_table) \
    X(set, IN_BATCH, \
      "Changes the live properties of a voice. It takes `voice`, and the fields of `play` that are marked " \
      "(live) or (fades)", &voice_table) \
    X(stop, IN_BATCH, \
      "Fades voices out and ends them. A stop with `at` or `sync` begins on its exact sample, and replaces " \
      "an earlier one of that kind", &stop_table) \
    X(batch, 0, "Carries several messages, which all take effect in the same block. A batch with too much " \
      "work for one block is prepared over several first", &batch_table) \
    X(listener, IN_BATCH, \
      "Changes one of the client's listeners, and the settings of its 3D space. Each voice is heard from " \
      "the active listener that is nearest to it", &listener_table) \
    X(wake, 0, \
      "Level 2. Makes the daemon look at the shared memory. The first one puts that memory into use", NULL) \
    X(feed, IN_BATCH, "Adds PCM to the queue of a fed stream", &feed_table) \
    X(loop, IN_BATCH, \
      "Starts a voice that repeats until it is stopped. It takes the fields of `play`", &voice_table) \
    X(stream, IN_BATCH, \
      "Starts a stream. It takes the fields of `play` except `clip`, and those below. With `data` or `fd` " \
      "it is a file stream, and the reply is like that to `clip`. With only `format`, `rate` and " \
      "`channels` it is a fed stream", &voice_table, &source_table, &queue_table) \
    X(queue, IN_BATCH, \
      "Level 2. Starts a queue of clips, which is a voice that plays clips one after another without a " \
      "gap. It takes the fields of `play`, and `clip` is the first, which must have loaded. It can neither " \
      "seek nor loop, and its `played` events count the frames since `offset`", &voice_table) \
    X(enqueue, IN_BATCH, "Level 2. Adds a clip to the end of a queue of clips", &enqueue_table) \
    X(schedule, IN_BATCH, \
      "Level 2. Schedules a fade of a voice's gain, pitch or pan. It needs `at` or `sync`", &schedule_table) \
    X(cancel, IN_BATCH, \
      "Level 2. Cancels what is scheduled for a voice. What has begun goes on", &cancel_table) \
    X(clip, IN_BATCH, \
      "Loads a clip. The reply comes when the clip has loaded, and has the fields of `loaded`", \
      &clip_table, &source_table) \
    X(reload, IN_BATCH, \
      "Level 2. Gives a clip the sound of another. Its voices crossfade to the new sound, and keep their " \
      "offsets and the number of repeats that they have left. A clip in a queue stays as it was queued", \
      &reload_table) \
    X(samples, 0, \
      "Level 2. Replies with a piece of a clip's decoded samples. It takes `clip` and `first`, and the " \
      "reply has all these fields", &piece_table) \
    X(curve, IN_BATCH, \
      "Defines a falloff curve, or changes one. Voices that use the curve follow the change", &curve_table) \
    X(variations, IN_BATCH, \
      "Defines a variation set. Playing the set plays one of its clips at random, but never the same one " \
      "twice in a row", &variations_table) \
    X(unload, IN_BATCH, \
      "Frees a clip, variation set or curve, as soon as the voices that use it have ended. It also removes " \
      "a zone", &unload_table) \
    X(channel, IN_BATCH, "Changes a channel", &channel_table) \
    X(state, IN_BATCH, \
      "Changes the client's mix state: whether its world is paused, and an extra gain on each channel", \
      &state_table) \
    X(limit, IN_BATCH, \
      "Limits how many voices of a clip or a channel play at once, and how often they start", &limit_table) \
    X(duck, IN_BATCH, "Sets a ducking rule, which lowers one channel while another sounds", &duck_table) \
    X(reverb, IN_BATCH, "Changes the client's reverb, which is its effect slot 0", &reverb_table) \
    X(zone, IN_BATCH, \
      "Level 2. Defines a reverb zone, or changes the given fields of one. A new zone needs `radius` or " \
      "`size`, and starts from the preset `generic`. The preset `off` makes a place without reverb. `fade` " \
      "applies only to a change of reverb", &zone_table, &reverb_table) \
    X(effect, IN_BATCH, \
      "Level 2. Changes one of the client's effect slots. It takes the fields below, and the parameters of " \
      "the slot's type, which are listed under Effects. The old effect's tail rings out", &effect_table) \
    X(hrtf, IN_BATCH, \
      "Asks for an HRTF mode for this client's own sound. The request counts only while the operator's " \
      "setting is `auto`", &wish_table) \
    X(hello, 0, \
      "Must be the first message on a connection. The reply has the fields of `welcome` and of the `clock` " \
      "event, and a map `limits`", &hello_table) \
    X(sync, 0, \
      "Replies once the daemon has accepted everything that was sent before it, and has finished the loads " \
      "among that", NULL) \
    X(clock, 0, "Replies at once with the fields of the `clock` event", NULL) \
    X(advance, FOR_OPERATOR, \
      "Works only on the manual clock. It waits for loads, puts exactly `frames` frames in the output, and " \
      "then replies with the fields of the `clock` event", &advance_table) \
    X(status, 0, "Replies with the state of the daemon and its clients", NULL) \
    X(voices, 0, \
      "Replies with a list of the voices that matter most, and the factors that make up the loudness of " \
      "each", NULL) \
    X(monitor, 0, "Asks for an `activity` event for every voice that starts or ends", &watch_table) \
    X(meter, IN_BATCH, \
      "Level 2. Asks for `reading` events, which measure the client's own sound. Each message replaces the " \
      "lists of the one before", &meter_table) \
    X(measure, FOR_OPERATOR, \
      "Level 2. Runs the meters of the mix and of every client with a clip or a stream for the next 10 s, " \
      "so that `status` has their readings", &measure_table) \
    X(record, FOR_OPERATOR, "Asks for the final mix or for one client's sound, as `mix` events", \
      &recording_table) \
    X(volume, FOR_OPERATOR, \
      "Sets and saves the master volume or a client's, and replies with the result", &volume_table) \
    X(output, FOR_OPERATOR, \
      "Sets and saves the sound device or the HRTF setting. As a notification, it does not hold up the " \
      "client's later messages until the setting has been saved", &output_table) \
    X(devices, 0, "Replies with a list of the names of the sound devices", NULL) \
    X(watch_devices, 0, \
      "Level 2. Asks for a `devices` event as soon as the devices have been listed afresh, and for another " \
      "after each change. Unlike `devices`, it never holds up the client's later messages", &watch_table) \
    X(restart, FOR_OPERATOR, \
      "Hands over to the `foleyd` that is now on disk, started with this daemon's flags. The reply comes " \
      "once that one is heard, and the connection is then closed. If anything fails, the error says what, " \
      "and this daemon plays on. Requests that come meanwhile get the same answer", NULL) \
    X(follow, 0, \
      "Level 2. Answers `handover`. Without either field, it only says that the client is still at work", \
      &follow_table) \
    X(step_volume, FOR_OPERATOR, \
      "Level 2. Works like `volume`, but changes the volume by a step from its present value. A step up " \
      "stops at a gain of 1, and a step down at 0", &step_table) \
    X(trim, FOR_OPERATOR, \
      "Level 2. Trims, mutes or solos a client's channel, and saves that. A field that is left out keeps " \
      "its value", &trim_table) \
    X(trims, FOR_OPERATOR, \
      "Level 2. Replies with a list of the saved trims. Each has the fields of `trim`, and the `name` that " \
      "the channel had when it was trimmed", NULL) \
    X(stop_voice, FOR_OPERATOR, \
      "Level 2. Ends a voice of any client, with the reason `operator`. A client of level 1 is told " \
      "`failed` for a loop, so that it does not start the loop again, and otherwise `stopped`", &halt_table) \
    X(disconnect, FOR_OPERATOR, \
      "Level 2. Closes a client's connection. Its process is then refused under that name with `denied`, " \
      "even after a restart, until `readmit`", &target_table) \
    X(readmit, FOR_OPERATOR, "Level 2. Lets a client that was disconnected connect again", &target_table) \
    X(volumes, FOR_OPERATOR, \
      "Level 2. Replies with a list of the saved volumes, each with the fields of `volume`", NULL) \
    X(forget_volume, FOR_OPERATOR, \
      "Level 2. Removes a saved volume. The reply is like that to `volume`, and gives the volume that now " \
      "applies", &forget_table)

/* Each row is X(name, meaning). An event's fields are in the table of the same name. */
#define EVENTS(X) \
    X(ended, "A voice has ended. The daemon sends this exactly once for each voice, and never drops it") \
    X(anchor, \
      "A voice has strayed 4 ms from where its last anchor puts it, or has changed state. If the client " \
      "reads slowly, only the newest anchor of each voice is kept") \
    X(played, \
      "A fed stream has played some of its queue, so there is room for more. It comes at least every 20 ms " \
      "while the stream plays") \
    X(wake, "Level 2. There are events in the shared memory, and the client has said that it waits") \
    X(beat, \
      "Level 2. A beat of a voice with a `tempo` is being mixed. A voice has at most one in a block, and a " \
      "client that has stopped reading misses them") \
    X(cue, "Level 2. A stop or a fade that waited for `at` or `sync` has begun") \
    X(loaded, "A clip has loaded, or the file of a file stream has been opened") \
    X(error, "A notification, an entry of `batch` or `move`, or a load has failed") \
    X(clock, "The mix clock has drifted 1 ms against CLOCK_MONOTONIC, or the output has changed") \
    X(activity, "A voice has started or ended. It is sent to a client that has called `monitor`") \
    X(reading, \
      "Level 2. A reading of the client's meter, after its limiter and the volumes. A client that has " \
      "called `meter` gets up to 60 a second, and none during a long silence") \
    X(mix, "A piece of the final mix. It is sent to a client that has called `record`") \
    X(devices, \
      "Level 2. The sound devices, or the one in use or chosen, may have changed. It is sent to a client " \
      "that has called `watch_devices`") \
    X(handover, \
      "Level 2. A new daemon is ready to be given the client's sound, and will then take over from this one") \
    X(closing, \
      "Level 2. The daemon has begun to shut down or restart in an orderly way, and will close the " \
      "connection")
/* clang-format on */

MESSAGE_TABLES(TABLE_DECLARE)

/* IN_BATCH allows a method inside a `batch`. FOR_OPERATOR refuses it to anyone but the daemon's user and
 * root. */
enum method_trait { IN_BATCH = 1, FOR_OPERATOR = 2 };

#define X(name, ...) METHOD_##name,
enum method { METHODS(X) METHOD_COUNT };
#undef X
#define X(name, ...) EVENT_##name,
enum event { EVENTS(X) EVENT_COUNT };
#undef X

/* The names on the wire, indexed by their enum. Each array ends with NULL. */
extern const char *const method_words[], *const event_words[];
extern const unsigned method_traits[METHOD_COUNT];

/* A voice whose message arrives late by no more than this plays from its beginning. If the message is later,
 * the voice starts part-way, where it would have been by now. */
#define LATE_S 0.1

/* A client that says nothing for this long cannot hold up a handover any longer. */
#define FOLLOWER_PATIENCE_S 1.0

/* A cue is a start, a stop or a fade that is scheduled for a voice. Both ends keep a voice's cues in slots.
 */
enum { NO_CUE = -1, CUE_START, CUE_STOP, FIRST_FADE_CUE, CUE_SLOTS = FIRST_FADE_CUE + LIMIT_SCHEDULED_FADES };
#define FADE_CUES (BIT(CUE_SLOTS) - BIT(FIRST_FADE_CUE))

/* Cues happen in the order of their times, and at the same time in the order in which they were made. */
static inline bool cue_precedes(double at_s, uint64_t serial, double other_at_s, uint64_t other_serial)
{
    return at_s < other_at_s || (at_s == other_at_s && serial < other_serial);
}

/* Returns the number of the property in the voice's table. */
int fade_property_field(enum fade_property property);
/* Refuses a `value` that is outside the range of its property. */
bool schedule_check(const struct schedule_args *args, struct fault *fault);
/* Sets the fault for one scheduled fade too many, and returns false. */
bool scheduled_fades_fault(struct fault *fault);
/* Refuses a start that has `sync` together with `at` or `after`. */
bool start_moment_check(const struct voice_args *args, struct fault *fault);

size_t frame_bytes(enum sample_format format, int channels);

/* Refuses a clip whose rate or number of channels is not that of its queue of clips. */
bool queued_clip_check(int rate, int channels, int queue_rate, int queue_channels, struct fault *fault);

/* Refuses a rule by which a channel would duck itself. */
bool duck_check(const struct duck_args *duck, struct fault *fault);

/* Checks a `variations` message that has `count` clips, and initialises `variation` from it. */
bool variations_read(struct variation *variation, const struct variations_args *args, size_t count,
                     struct fault *fault);
/* Makes the next draw and scales the voice's gain and pitch by it. Returns which of the clips to play. */
int variations_draw(struct variation *variation, struct voice_args *voice);
