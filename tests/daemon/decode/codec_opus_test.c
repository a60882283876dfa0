/* Ogg Opus files of one link. */
#include "tests/support/decoding.h"

TEST(opus_from_any_encoder_is_on_time)
{
    check_recipes((const struct recipe[]){
        {.command = "opusenc in.wav o.opus"},
        {.command = "opusenc --framesize 2.5 --bitrate 256 in.wav o.opus"},
        {.command = "opusenc --framesize 60 in.wav - | cat >o.opus"},
        {.command = "sox in.wav -r 16000 low.wav; opusenc --music --bitrate 128 low.wav o.opus"},
        {.command = "ff -i in.wav o.opus"},
        {.command = "ff -i in.wav -c:a libopus i.webm; ff -i i.webm -c copy o.opus", .spare = 960},
        {.command = "ff -i in.wav -c:a libopus i.mp4; ff -i i.mp4 -c copy o.opus", .spare = 960},
        {.command = "ff -i in.wav -output_ts_offset 100 o.opus"},
        {0}});
}

TEST(output_gain_is_applied)
{
    /* opusenc turns an album's ReplayGain into output gain, for a level that is 5 dB lower. */
    check_recipes((const struct recipe[]){
        {.command = "flac -f -T 'REPLAYGAIN_ALBUM_GAIN=-1.02 dB' in.wav; opusenc in.flac o.opus",
         .gain = 0.5},
        {0}});
}

TEST(every_channel_mapping_plays)
{
    check_recipes(
        (const struct recipe[]){{.command = "opusenc in.wav o.opus", .sweep = "-c 1"},
                                {.command = "opusenc in.wav o.opus", .sweep = "-c 3"},
                                {.command = "opusenc in.wav o.opus", .sweep = "-c 4"},
                                {.command = "opusenc in.wav o.opus", .sweep = "-c 6"},
                                {.command = "opusenc in.wav o.opus", .sweep = "-c 8"},
                                {.command = "ff -i in.wav -mapping_family 255 o.opus"},
                                {.command = "ff -i in.wav -mapping_family 2 o.opus", .sweep = "-c 4"},
                                {0}});
}

RUN_TESTS(SANDBOXED(opus_from_any_encoder_is_on_time), SANDBOXED(output_gain_is_applied),
          SANDBOXED(every_channel_mapping_plays))
