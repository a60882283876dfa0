/* WAV, AIFF and their kin, and the loops that they name. */
#include "tests/support/decoding.h"
#include "tests/support/soundfile.h"

TEST(wav_and_its_kin_play_in_every_encoding)
{
    check_recipes((const struct recipe[]){
        {.command = "sox in.wav -b 8 o.wav"},
        {.command = "sox in.wav -b 24 o.wav"},
        {.command = "sox in.wav -b 32 o.wav"},
        {.command = "sox in.wav -e float -b 64 o.wav"},
        {.command = "sox in.wav -B o.wav", .ffmpeg_differs = true},
        {.command = "sox in.wav -e a-law o.wav"},
        {.command = "sox in.wav -e ima-adpcm o.wav", .spare = 505, .adpcm = true},
        {.command = "sox in.wav -e ms-adpcm o.wav", .spare = 2036, .adpcm = true},
        {.command = "sox in.wav o.aiff"},
        {.command = "sox in.wav -e float o.aifc"},
        {.command = "sox in.wav o.au"},
        {.command = "sox in.wav o.caf"},
        {.command = "sox in.wav o.w64"},
        {.command = "sox in.wav o.sph"},
        {.command = "ff -i in.wav -c:a adpcm_ima_qt o.aiff", .spare = 64, .adpcm = true},
        {.command = "ff -i in.wav -c:a adpcm_ima_wav o.wav", .spare = 1017, .adpcm = true},
        {.command = "ff -i in.wav -c:a pcm_s16le o.aiff"},
        {.command = "ff -i in.wav -metadata title=odd -write_id3v2 1 o.aiff"},
        {.command = "ff -i in.wav -rf64 always -write_bext 1 o.wav"},
        {.command = "sox in.wav o.8svx", .sweep = "-r 8000 -c 1"},
        {.command = "sox in.wav o.sf"},
        {.command = "sox in.wav o.mat5", .ffmpeg_differs = true},
        {.command = "sox in.wav o.voc", .spare = 2, .ffmpeg_differs = true},
        {.command = "sox in.wav -b 8 o.voc", .sweep = "-r 8000 -c 1", .ffmpeg_differs = true},
        {.command = "ff -i in.wav o.wav", .sweep = "-c 6"},
        {0}});
}

TEST(gsm_seeks_although_its_library_cannot)
{
    shell("sox -n -r 8000 -e gsm-full-rate gsm.wav synth 2 sine 200-900 gain -6");
    struct decoded gsm = decode("gsm.wav");
    assert_string_equal(formatted("%s%s", gsm.refusal, gsm.warning), "");
    assert_between(gsm.format.frames, 16000, 16320);
}

static void check_cues(const char *source, const char *cues, int64_t start, int64_t end)
{
    add_cues(source, cues);
    struct decoded decoded = decode("cue.wav");
    assert_string_equal(decoded.warning, "");
    assert_int_equal(decoded.format.frames, 96000);
    assert_int_equal(decoded.format.loop_start, start);
    assert_int_equal(decoded.format.loop_end, end);
}

TEST(one_or_two_cue_points_make_a_loop_unless_a_smpl_chunk_does)
{
    make_sweep("");
    check_cues("in.wav", "48000 72000", 48000, 72000);
    check_cues("in.wav", "72000 48000", 48000, 72000);
    check_cues("in.wav", "48000", 48000, 96000);
    check_cues("in.wav", "48000 99999", 48000, 96000);
    check_cues("in.wav", "96000", 0, 0);
    check_cues("in.wav", "500000", 0, 0);
    check_cues("in.wav", "100 200 300", 0, 0);
    soundfile_save(&(struct soundfile){.frames = 96000, .loop_start = 10, .loop_end = 500},
                   sandbox_path("smpl.wav"));
    check_cues("smpl.wav", "48000 72000", 10, 500);
}

RUN_TESTS(SANDBOXED(wav_and_its_kin_play_in_every_encoding), SANDBOXED(gsm_seeks_although_its_library_cannot),
          SANDBOXED(one_or_two_cue_points_make_a_loop_unless_a_smpl_chunk_does))
