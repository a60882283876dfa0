#include "daemon/decode/speakers.h"

#include <stdbool.h>
#include <string.h>

#define L SPEAKER_LEFT
#define R SPEAKER_RIGHT
#define C SPEAKER_CENTRE
#define LFE SPEAKER_LFE
#define BL SPEAKER_BACK_LEFT
#define BR SPEAKER_BACK_RIGHT
#define SL SPEAKER_SIDE_LEFT
#define SR SPEAKER_SIDE_RIGHT
#define BC SPEAKER_BACK_CENTRE

/* FLAC's order is the same. */
void format_default_speakers(struct format *format)
{
    static const enum speaker orders[MAX_SPEAKERS][MAX_SPEAKERS] = {
        {C},
        {L, R},
        {L, R, C},
        {L, R, BL, BR},
        {L, R, C, BL, BR},
        {L, R, C, LFE, BL, BR},
        {L, R, C, LFE, BC, SL, SR},
        {L, R, C, LFE, BL, BR, SL, SR},
    };
    memcpy(format->speakers, orders[format->channels - 1], sizeof format->speakers);
}

void speakers_vorbis(struct format *format)
{
    static const enum speaker orders[MAX_SPEAKERS][MAX_SPEAKERS] = {
        {C},
        {L, R},
        {L, C, R},
        {L, R, BL, BR},
        {L, C, R, BL, BR},
        {L, C, R, BL, BR, LFE},
        {L, C, R, SL, SR, BC, LFE},
        {L, C, R, SL, SR, BL, BR, LFE},
    };
    memcpy(format->speakers, orders[format->channels - 1], sizeof format->speakers);
}

/* Of the orders that AIFF defines, only this differs from WAV's: left, left of centre, centre, right, right
 * of centre, surround. */
void speakers_aiff(struct format *format)
{
    static const enum speaker six[MAX_SPEAKERS] = {L, L, C, R, R, BC};
    format_default_speakers(format);
    if (format->channels == 6)
        memcpy(format->speakers, six, sizeof format->speakers);
}

void speakers_from_mask(struct format *format, uint32_t mask)
{
    static const enum speaker by_bit[] = {
        L, R, C, LFE, BL, BR, L,  R, BC, SL, SR, /* the second pair is left and right of centre */
        C, L, C, R,   BL, BC, BR,                /* overhead */
    };
    enum speaker named[MAX_SPEAKERS] = {0};
    int count = 0;
    for (size_t bit = 0; bit < sizeof by_bit / sizeof *by_bit && count < format->channels; bit++)
        if (mask >> bit & 1)
            named[count++] = by_bit[bit];
    if (count == format->channels && count > 1)
        memcpy(format->speakers, named, sizeof named);
}

static bool feeds(enum speaker source, enum speaker target, const struct format *to)
{
    for (int channel = 0; channel < to->channels; channel++)
        if (to->speakers[channel] == source)
            return source == target;
    bool left = source == L || source == BL || source == SL,
         right = source == R || source == BR || source == SR;
    return source != LFE && (to->channels == 1 || (target == L && !right) || (target == R && !left));
}

void speakers_mix(const struct format *from, const struct format *to, float gains[][MAX_SPEAKERS])
{
    for (int target = 0; target < to->channels; target++) {
        int count = 0;
        for (int source = 0; source < from->channels; source++)
            count += feeds(from->speakers[source], to->speakers[target], to);
        for (int source = 0; source < from->channels; source++)
            if (feeds(from->speakers[source], to->speakers[target], to))
                gains[target][source] = 1 / (float)count;
    }
}
