/* Tags around a file of any format, and what is said of files that are not sound. */
#include "tests/support/decoding.h"

TEST(tags_before_or_after_any_format_change_nothing)
{
    make_sweep("");
    shell("lame in.wav in.mp3; lame -t in.wav bare.mp3; oggenc in.wav; opusenc in.wav in.opus; flac in.wav; "
          "flac --ogg in.wav; sox in.wav in.aiff; id3v1 >v1; id3v2 >v2; ape >ape; head -c 333 /dev/zero "
          ">zeroes");
    const char *files[] = {"in.mp3",  "bare.mp3", "in.ogg", "in.opus",
                           "in.flac", "in.oga",   "in.wav", "in.aiff"};
    const char *around[][2] = {{"v2", ""}, {"v2 v2", "v1"}, {"ape", "v2"}, {"", "ape v1"}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        for (size_t j = 0; j < sizeof around / sizeof *around; j++)
            check_same(files[i], formatted("cat %s %s %s >dirty", around[j][0], files[i], around[j][1]));
    for (size_t i = 0; i < 6; i++) /* WAV and AIFF cannot follow junk */
        check_same(files[i], formatted("(cat v2 zeroes; junk 999; cat %s) >dirty", files[i]));
}

TEST(cover_art_inside_a_file_changes_nothing)
{
    make_sweep("");
    shell("(printf '\\377\\330\\377\\340'; junk 120000) >cover.jpg; lame in.wav in.mp3; opusenc in.wav "
          "in.opus");
    check_same("in.mp3", "lame --ti cover.jpg in.wav dirty");
    check_same("in.wav", "flac -f --picture '3|image/jpeg||9x9x24|cover.jpg' in.wav -o dirty");
    check_same("in.opus", "opusenc --picture '3|image/jpeg||9x9x24|cover.jpg' in.wav dirty");
}

TEST(refusal_says_what_the_file_looks_like)
{
    const char *cases[][2] = {{"id3v2", "a tag but no sound"},
                              {"id3v2 | head -c 500", "a tag but no sound"},
                              {"echo '<!DOCTYPE html>'", "HTML"},
                              {"printf '\\377\\376h\\0i\\0'", "UTF-16"},
                              {"printf '\\211PNG'; junk 500000", "PNG"},
                              {"printf 'MThd\\0\\0\\0\\6'", "MIDI"},
                              {"printf '\\1'", "too short"},
                              {"head -c 3000000 /dev/zero", "00 00 00 00"},
                              {"printf 'fLaC\\0\\0'", "FLAC file is truncated"},
                              {"sox -n -r 8000 none.wav trim 0 0; cat none.wav", "empty"},
                              {"ff -f lavfi -i sine=d=1 -f adts -", "AAC"},
                              {"ff -f lavfi -i sine=d=1 -f voc -", "VOC in several blocks"},
                              {"ff -f lavfi -i sine=d=1 -c:a libmp3lame -f matroska -", "Matroska"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (lacks_ffmpeg(cases[i][0]))
            continue;
        shell(formatted("(%s) >file", cases[i][0]));
        assert_contains(decode("file").refusal, cases[i][1]);
    }
}

RUN_TESTS(SANDBOXED(tags_before_or_after_any_format_change_nothing),
          SANDBOXED(cover_art_inside_a_file_changes_nothing),
          SANDBOXED(refusal_says_what_the_file_looks_like))
