/* FLAC files, alone and inside Ogg. */
#include "tests/support/decoding.h"

/* An encoder that reads and writes pipes cannot put the length in the header. */
#define PIPED(options)                                                                                      \
    "sox in.wav -t raw - | flac -s --force-raw-format --endian=little --sign=signed --channels=2 --bps=16 " \
    "--sample-rate=48000 " options " - | cat"

/* Makes a WAV header say that only some of the bits of each sample are used. */
#define VALID_BITS(bits) "cp in.wav v.wav; printf '" bits "' | dd of=v.wav bs=1 seek=38 conv=notrunc; "

TEST(flac_of_any_width_plays)
{
    check_recipes((const struct recipe[]){
        {.command = "flac in.wav -o o.flac", .sweep = "-b 8"},
        {.command = "flac in.wav -o o.flac"},
        {.command = "flac --lax -b 65535 in.wav -o o.flac"},
        {.command = "flac -b 16 in.wav -o o.flac", .sweep = "-r 8000 -c 1"},
        {.command = "flac in.wav -o o.flac", .sweep = "-b 24 -r 192000"},
        {.command = "flac in.wav -o o.flac", .sweep = "-b 32", .ffmpeg_differs = true},
        {.command = "sox -D in.wav -b 8 n.wav; sox n.wav -b 24 in.wav; " VALID_BITS(
             "\\14") "flac v.wav -o o.flac; "
                     "[ $(metaflac --show-bps o.flac) = 12 ]",
         .sweep = "-b 24"},
        {.command = "sox -D in.wav -b 16 n.wav; sox n.wav -b 24 in.wav; " VALID_BITS(
             "\\24") "flac v.wav -o o.flac; "
                     "[ $(metaflac --show-bps o.flac) = 20 ]",
         .sweep = "-b 24 -c 1"},
        {.command = "flac in.wav -o o.flac", .sweep = "-c 6"},
        {.command = "sox in.wav o.flac", .sweep = "-c 8"},
        {.command = "ff -i in.wav o.flac"},
        {0}});
}

TEST(flac_of_unknown_length_plays_and_seeks)
{
    check_recipes((const struct recipe[]){
        {.command = PIPED("") " >o.flac; [ $(metaflac --show-total-samples o.flac) = 0 ]"},
        {.command = "(" PIPED("") "; ape; id3v1) >o.flac", .ffmpeg_differs = true},
        {.command = PIPED("--ogg") " >o.oga"},
        {.command = "ff -i in.wav -f flac - | cat >o.flac"},
        /* Cut from a longer file, it keeps that file's length and frame numbers. */
        {.command =
             "sox in.wav long.wav pad 1; flac -f -b 4000 long.wav; ff -i long.flac -ss 1 -c copy o.flac"},
        {0}});
}

TEST(flac_inside_ogg_plays)
{
    check_recipes((const struct recipe[]){
        {.command = "flac --ogg in.wav -o o.oga"},
        {.command = "flac --ogg --serial-number=-5 in.wav -o o.oga", .sweep = "-b 24 -c 1"},
        {.command = "ff -i in.wav o.oga"},
        {0}});
}

TEST(joined_flac_files_play_one_after_the_other)
{
    check_recipes((const struct recipe[]){
        {.command = "flac -f a.wav b.wav; cat a.flac b.flac >o.flac", .ffmpeg_differs = true},
        {.command = "sox in.wav x.flac trim 0 0.2; sox in.wav y.flac trim 0.2; cat x.flac y.flac >o.flac",
         .ffmpeg_differs = true},
        {.command = "sox in.wav x.flac trim 0 1.8; sox in.wav y.flac trim 1.8; cat x.flac y.flac >o.flac",
         .ffmpeg_differs = true},
        {0}});
}

RUN_TESTS(SANDBOXED(flac_of_any_width_plays), SANDBOXED(flac_of_unknown_length_plays_and_seeks),
          SANDBOXED(flac_inside_ogg_plays), SANDBOXED(joined_flac_files_play_one_after_the_other))
