#include "daemon/media/decoder_reply.h"

#include "protocol/base/text.h"

#include <string.h>
#include <sys/param.h>

static bool is_within(int64_t value, int64_t low, int64_t high)
{
    return value >= low && value <= high;
}

static bool read_sound(const struct raw_reply *raw, struct decoder_reply *reply)
{
    bool has_loop = raw->loop_start || raw->loop_end;
    if (!is_within(raw->rate, MIN_RATE, MAX_RATE) || !is_within(raw->channels, 1, MAX_SPEAKERS) ||
        !is_within(raw->sample_bytes, 1, 4) || !is_within(raw->length_frames, 1, MAX_FRAMES) ||
        !is_within(raw->piece_frames, 0, raw->length_frames) ||
        !is_within(raw->loop_end, 0, raw->length_frames) ||
        (has_loop && !is_within(raw->loop_start, 0, raw->loop_end - 2)))
        return false;
    reply->format = (struct format){.rate = raw->rate,
                                    .channels = raw->channels,
                                    .frames = raw->length_frames,
                                    .loop_start = raw->loop_start,
                                    .loop_end = raw->loop_end};
    for (int i = 0; i < raw->channels; i++) {
        if (!is_within(raw->speakers[i], 0, SPEAKER_COUNT - 1))
            return false;
        reply->format.speakers[i] = (enum speaker)raw->speakers[i];
    }
    reply->sample_bytes = raw->sample_bytes;
    reply->piece_frames = raw->piece_frames;
    return true;
}

bool decoder_reply_read(const void *packet, size_t size, struct decoder_reply *reply)
{
    struct raw_reply raw;
    if (size < sizeof raw || size > sizeof raw + MAX_REPLY_SAMPLE_BYTES)
        return false;
    memcpy(&raw, packet, sizeof raw);
    if (raw.kind > REPLY_FAILED)
        return false;
    *reply = (struct decoder_reply){.kind = (enum reply_kind)raw.kind,
                                    .file = raw.file,
                                    .samples = (const char *)packet + sizeof raw,
                                    .bytes = size - sizeof raw};
    text_copy(reply->note.message, sizeof reply->note.message, raw.text, strnlen(raw.text, sizeof raw.text));
    if (reply->kind == REPLY_STARTED || reply->kind == REPLY_WORKING)
        return reply->bytes == 0;
    if (reply->kind != REPLY_FAILED)
        return read_sound(&raw, reply);
    if (!is_within(raw.fault_code, FAULT_NONE + 1, FAULT_CODE_COUNT - 1))
        return false;
    reply->note.code = (enum fault_code)raw.fault_code;
    return reply->bytes == 0;
}

bool decoder_reply_answers(const struct decoder_reply *reply, const struct decoder_request *request)
{
    const struct format *format = &reply->format;
    int64_t bytes = (int64_t)reply->bytes, frame_bytes = (int64_t)format->channels * reply->sample_bytes;
    if (request->kind == REQUEST_OPEN)
        return reply->kind == REPLY_OPENED && bytes == 0;
    if (request->kind == REQUEST_OPEN_CLIP && reply->kind == REPLY_WHOLE_CLIP)
        return bytes == format->frames * frame_bytes;
    if (request->kind == REQUEST_OPEN_CLIP)
        return reply->kind == REPLY_OPENED && bytes == 0 &&
               format->frames * frame_bytes > MAX_REPLY_SAMPLE_BYTES;
    /* A piece is short only where the sound ends. */
    int64_t frames = MIN(request->frames, MAX(format->frames - request->first_frame, 0));
    int64_t bytes_a_frame = request->kind == REQUEST_READ          ? format->channels * (int64_t)sizeof(float)
                            : request->kind == REQUEST_READ_PACKED ? frame_bytes
                                                                   : 0;
    return reply->kind == REPLY_PIECE && reply->piece_frames == frames && bytes == frames * bytes_a_frame;
}

bool formats_are_alike(const struct format *one, const struct format *other)
{
    return one->rate == other->rate && one->channels == other->channels &&
           memcmp(one->speakers, other->speakers, sizeof one->speakers) == 0;
}
