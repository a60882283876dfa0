/* Ogg Vorbis files of one link. */
#include "tests/support/decoding.h"

TEST(vorbis_from_any_encoder_has_its_exact_length)
{
    check_recipes((const struct recipe[]){
        {.command = "oggenc in.wav -o o.ogg"},
        {.command = "oggenc - <in.wav | cat >o.ogg"},
        {.command = "sox in.wav o.ogg"},
        {.command = "ff -i in.wav o.ogg"},
        {.command = "ff -i in.wav -c:a libvorbis i.webm; ff -i i.webm -c copy o.ogg", .spare = 1024},
        {.command = "oggenc in.wav -o o.ogg", .sweep = "-r 8000 -c 1", .ffmpeg_differs = true},
        {.command = "oggenc -q 6 in.wav -o o.ogg", .sweep = "-c 6"},
        {.command = "oggenc -q 6 in.wav -o o.ogg", .sweep = "-c 8"},
        {0}});
}

RUN_TESTS(SANDBOXED(vorbis_from_any_encoder_has_its_exact_length))
