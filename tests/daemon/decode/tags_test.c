/* Loop points in Vorbis comments and in ID3 tags. */
#include "daemon/decode/tags.h"
#include "tests/support/decoding.h"

static struct loop loop_of(const char *one, const char *other)
{
    struct tags tags = {0};
    tags_add_comment(&tags, one, strlen(one));
    tags_add_comment(&tags, other, strlen(other));
    return tags_loop(&tags, 48000);
}

TEST(points_are_frames_or_times_under_any_spelling)
{
    const struct {
        const char *one, *other;
        int64_t start, end;
    } cases[] = {
        {"LOOPSTART=48000", "", 48000, LOOP_TO_THE_END},
        {"LOOP-START=48000", "loop_end=72000", 48000, 72000},
        {"Loop Length=100", "LoopStart= 7 ", 7, 107},
        {"LOOPEND=5", "LOOPLENGTH=9", 0, 9},
        {"LOOPSTART=0:01.000", "LOOPEND=1:00", 48000, 2880000},
        {"LOOPSTART=1.5", "LOOPLENGTH=1:00:00.25", 72000, 72000 + 172812000},
        {"LOOPSTART=00:08.09", "LOOPLENGTH=0", 388320, LOOP_TO_THE_END},
        {"LOOPSTART=010", "LOOPEND=", 10, LOOP_TO_THE_END},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct loop loop = loop_of(cases[i].one, cases[i].other);
        assert_true(loop.named && !loop.unreadable);
        assert_int_equal(loop.start, cases[i].start);
        assert_int_equal(loop.end, cases[i].end);
    }
}

TEST(what_is_not_a_point_is_unreadable)
{
    const char *values[] = {"-1", "soon", "1e3", "0x10", "nan", "1.2.3", "1 2", "99999999999999999999999"};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        assert_true(loop_of(formatted("LOOPSTART=%s", values[i]), "").unreadable);
    assert_false(loop_of("LOOPSTARTS=1", "LOOPSTART").named);
}

TEST(every_format_with_tags_has_its_loop)
{
    const char *commands[] = {
        "oggenc -c $a -c $b in.wav -o o",
        "opusenc --comment $a --comment $b in.wav o",
        "flac -f -T $a -T $b in.wav -o o",
        "flac -f --ogg -T $a -T $b in.wav -o o",
        "lame --id3v2-latin1 --tv TXXX=$a --tv TXXX=$b in.wav o",
        "lame --id3v2-utf16 --tv TXXX=$a --tv TXXX=$b in.wav o",
        "ff -i in.wav -metadata $a -metadata $b -f mp3 o",
    };
    make_sweep("");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (lacks_ffmpeg(commands[i]))
            continue;
        shell(formatted("a=LOOPSTART=0:01.000 b=loop-end=72000; %s", commands[i]));
        struct decoded decoded = decode("o");
        if (decoded.format.loop_start != 48000 || decoded.format.loop_end != 72000 || *decoded.warning)
            fail_msg("%s: no loop. %s%s", commands[i], decoded.refusal, decoded.warning);
    }
}

TEST(flac_names_its_speakers_in_a_tag)
{
    make_sweep("-c 3");
    shell("sox in.wav o.flac; metaflac --set-tag WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x000B o.flac");
    assert_int_equal(decode("o.flac").format.speakers[2], SPEAKER_LFE);
}

RUN_TESTS(SANDBOXED(points_are_frames_or_times_under_any_spelling),
          SANDBOXED(what_is_not_a_point_is_unreadable), SANDBOXED(every_format_with_tags_has_its_loop),
          SANDBOXED(flac_names_its_speakers_in_a_tag))
