/* WAV files and their kin whose headers are unfinished or untidy. */
#include "tests/support/decoding.h"

#define SOX_PIPED(type) "sox in.wav -t raw - | sox -t s16 -r 48000 -c 2 - -t " type " - | cat >dirty"
#define SET(offset, value) "le32 " value " | dd of=dirty bs=1 seek=" offset " conv=notrunc; "

TEST(file_written_to_a_pipe_plays_whole)
{
    const char *commands[] = {SOX_PIPED("wav"),
                              SOX_PIPED("wav -b 24"),
                              SOX_PIPED("aiff"),
                              SOX_PIPED("aifc"),
                              SOX_PIPED("au"),
                              "ff -i in.wav -f wav - | cat >dirty",
                              "ff -i in.wav -f wav -rf64 always - | cat >dirty",
                              "ff -i in.wav -f wav -rf64 auto - | cat >dirty",
                              "ff -i in.wav -f w64 - | cat >dirty",
                              "ff -i in.wav -f aiff - | cat >dirty",
                              "ff -i in.wav -f caf - | cat >dirty",
                              "ff -i in.wav -f au - | cat >dirty"};
    make_sweep("");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        check_same("in.wav", commands[i]);
}

TEST(wrong_sizes_do_not_matter)
{
    const char *changes[] = {SET("4", "0"),
                             SET("4", "36"),
                             SET("4", "1000"),
                             SET("4", "999999"),
                             SET("4", "0") SET("40", "0"),
                             SET("4", "8") SET("40", "0"),
                             SET("4", "36") SET("40", "0"),
                             SET("4", "0x7fffffff") SET("40", "0x7fffffff"),
                             SET("4", "0xffffffff") SET("40", "0xffffffff"),
                             SET("28", "1")};
    make_sweep("");
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        check_same("in.wav", formatted("cp in.wav dirty; %s", changes[i]));
}

TEST(odd_chunks_are_stepped_over)
{
    const char *chunks[] = {"printf note; le32 3; printf 'abc\\0'",
                            "printf JUNK; le32 0",
                            "printf LIST; le32 4; printf INFO",
                            "printf LIST; le32 17; printf INFOINAM; le32 5; printf 'abcd\\0\\0'",
                            "printf 'id3 '; le32 131092; id3v2",
                            "printf fact; le32 4; le32 5"};
    make_sweep("");
    for (size_t i = 0; i < sizeof chunks / sizeof *chunks; i++) {
        const int places[] = {12, 36, 44 + 4 * 96000}; /* before the format, before the samples, after them */
        for (int place = 0; place < 3; place++)
            check_same("in.wav", formatted("(head -c %d in.wav; %s; tail -c +%d in.wav) >dirty; " SET(
                                               "4", "$(($(wc -c <dirty) - 8))"),
                                           places[place], chunks[i], places[place] + 1));
    }
}

RUN_TESTS(SANDBOXED(file_written_to_a_pipe_plays_whole), SANDBOXED(wrong_sizes_do_not_matter),
          SANDBOXED(odd_chunks_are_stepped_over))
