/* A batch that takes many blocks to prepare. The scene runs here by itself, with time moving as it does on
 * the real clock, so that each block can be looked at. The last test listens to the daemon on the real clock.
 */
#include "daemon/base/reverb_presets.h"
#include "daemon/media/pcm.h"
#include "daemon/mixer/mixer.h"
#include "daemon/scene/batches.h"
#include "daemon/scene/commands.h"
#include "daemon/scene/step.h"
#include "daemon/scene/voice_clock.h"
#include "tests/support/bystander.h"
#include "tests/support/heavy_batches.h"

#include <signal.h>

enum { CAP = 16, CROWD = 12000 };

static const struct format ten_seconds = {.rate = RATE, .channels = 1, .frames = 10 * RATE};

static struct scene scene;
static int releases;

static struct source *acquire_source(void *owner)
{
    return owner;
}

static void release_source(void *owner, const struct voice *voice, enum release_mode mode)
{
    (void)owner, (void)voice, (void)mode;
    releases++;
}

static double source_lead(const struct source *source)
{
    (void)source;
    return 0;
}

/* The stream is always a tenth of a second ahead of the place that was last asked for. */
static void request_frames(void *owner, struct voice *voice, int64_t place)
{
    (void)owner;
    voice->supplied = place + RATE / 10;
}

static void open_scene(void)
{
    struct scene_hooks hooks = {.owner = &scene,
                                .acquire_source = acquire_source,
                                .release_source = release_source,
                                .source_lead = source_lead,
                                .request_frames = request_frames};
    scene_init(&scene, &(struct scene_config){.rate = RATE, .block_frames = BLOCK}, &hooks,
               keep(calloc(CAP, sizeof(struct candidate))));
    releases = 0;
}

static struct scene_account *new_account(void)
{
    struct scene_account *account = keep(malloc(sizeof *account));
    scene_account_init(account);
    return account;
}

static struct world *new_world(struct scene_account *account)
{
    struct world *world = keep(malloc(sizeof *world));
    world_init(world, 1, account);
    columns_grow(&world->columns, keep(malloc(columns_bytes(LIMIT_VOICES))), LIMIT_VOICES);
    return world;
}

static struct batch *new_batch(struct world *world)
{
    struct batch *batch = keep(calloc(1, sizeof *batch));
    batch->commands.data = keep(malloc(1 << 20));
    batches_add(&scene, world, batch);
    return batch;
}

static void add(struct batch *batch, enum command_kind kind, struct voice *voice, const void *payload,
                size_t size)
{
    struct command *command = (void *)(batch->commands.data + batch->commands.end);
    *command = (struct command){kind, (uint32_t)(sizeof *command + size), voice};
    memcpy(command + 1, payload, size);
    batch->commands.end += command->size;
}

static struct voice *start_voices(struct batch *batch, struct world *world, int count, float gain)
{
    struct voice *voices = keep(calloc((size_t)count, sizeof *voices));
    struct voice_args args;
    table_init(&voice_table, &args);
    args.gain = gain;
    for (int i = 0; i < count; i++) {
        voice_init(&voices[i], world, KIND_LOOP, &args);
        voice_set_media(&voices[i], &(struct voice_media){.format = &ten_seconds});
        add(batch, COMMAND_start, &voices[i], &(struct start_command){0}, sizeof(struct start_command));
    }
    return voices;
}

static void run_block(void)
{
    scene_prepare(&scene);
    scene_assign(&scene, CAP);
    scene_advance(&scene, BLOCK);
    assert_true(scene.budget.work <= 2 * scene.budget.size);
}

TEST(large_batch_takes_several_blocks_and_every_part_of_it_is_heard_from_the_same_one)
{
    open_scene();
    struct world *world = new_world(new_account());
    struct voice *old = start_voices(new_batch(world), world, 3, 1);
    run_block();
    struct batch *batch = new_batch(world);
    struct set_command quieter = {0}, seek = {0};
    PUT(&quieter.args, VOICE, gain, 0.5f);
    PUT(&seek.args, VOICE, offset, 5);
    add(batch, COMMAND_stop, &old[0], &(struct stop_command){.start_s = NAN}, sizeof(struct stop_command));
    add(batch, COMMAND_set, &old[1], &quieter, sizeof quieter);
    add(batch, COMMAND_set, &old[2], &seek, sizeof seek);
    add(batch, COMMAND_effect, NULL, &(struct effect){0}, sizeof(struct effect));
    struct voice *first = start_voices(batch, world, 1, 1), *silent = start_voices(batch, world, CROWD, 0);
    struct voice *last = start_voices(batch, world, 1, 1);
    int blocks = 1;
    for (run_block(); !last->source; run_block(), blocks++) {
        assert_true(!first->source && !releases && !world->effects[0].serial && blocks < 100);
        assert_near((double)old[1].sound.dry, 1, 0);
        assert_near(voice_place(&old[2], scene.now), (double)scene.now, 0);
    }
    assert_true(blocks > 3);
    assert_true(first->source && !old[0].source && world->effects[0].serial);
    assert_near((double)old[1].sound.dry, 0.5, 0);
    assert_near(voice_place(&old[2], scene.now), 5 * RATE + BLOCK, 0);
    assert_true(world_has_backlog(world));
    for (int i = 0; i < 20; i++)
        run_block();
    for (int i = 0; i < CROWD; i++)
        assert_near(voice_place(&silent[i], scene.now), voice_place(first, scene.now), 0);
}

static void add_cue(struct batch *batch, struct voice *voice, int slot, struct voice *conductor)
{
    struct cue_command cue = {keep(malloc(sizeof(struct schedule))), slot, {.sync = 1}, conductor};
    schedule_init(cue.schedule, voice);
    add(batch, COMMAND_cue, voice, &cue, sizeof cue);
}

TEST(crowd_that_waits_for_one_beat_starts_in_phase_and_within_the_budget)
{
    enum { GROUP = 1000, GROUPS = 6 };
    open_scene();
    struct world *world = new_world(new_account());
    struct batch *batch = new_batch(world);
    struct voice *music = start_voices(batch, world, 1, 1), *crowd[GROUPS];
    music->args.tempo = 60;
    add_cue(batch, music, NO_CUE, NULL);
    run_block();
    for (int group = 0; group < GROUPS; group++) {
        batch = new_batch(world);
        crowd[group] = start_voices(batch, world, GROUP, 0);
        for (int i = 0; i < GROUP; i++)
            add_cue(batch, &crowd[group][i], CUE_START, music);
    }
    int late_blocks = 0;
    while (scene.now < RATE + RATE / 4) {
        run_block();
        late_blocks += scene.now > RATE && world_has_backlog(world);
    }
    assert_in_range(late_blocks, 2, 30);
    for (int i = 0; i < GROUPS * GROUP; i++)
        assert_near(voice_place(&crowd[i / GROUP][i % GROUP], scene.now), (double)(scene.now - RATE), 0);
}

static struct source *acquire_mixer_source(void *mixer)
{
    return mixer_acquire_source(mixer);
}

static void release_mixer_source(void *mixer, const struct voice *voice, enum release_mode mode)
{
    mixer_release_source(mixer, voice, mode);
}

enum { NOISE_FRAMES = 700, BLOCKS_BEFORE = 20, MIXED_BLOCKS = 60 };

/* Starts a loop of noise with a silent ending, some way off in a reverberant world. The loop is so short that
 * it goes round while a batch is prepared. */
static struct voice *start_distant_noise(struct world *world)
{
    static const struct format format = {
        .rate = RATE, .channels = 1, .speakers = {SPEAKER_CENTRE}, .frames = RATE};
    static float noise[RATE];
    static const struct pcm pcm = {.channels = 1, .sample_bytes = 4, .samples = noise, .bytes = sizeof noise};
    for (unsigned i = 0, seed = 1; i < NOISE_FRAMES; i++)
        noise[i] = (float)(rand_r(&seed) % 1000 - 500) / 1000;
    struct batch *batch = new_batch(world);
    struct effect reverb;
    effect_init(&reverb, 0, EFFECT_REVERB);
    reverb_preset_expand(&reverb.parameters.reverb, PRESET_GENERIC);
    add(batch, COMMAND_effect, NULL, &reverb, sizeof reverb);
    struct voice *voice = start_voices(batch, world, 1, 1);
    voice->args.position = (struct place){.set = true, .at = {20, 0, 0}};
    voice->timeline.repeat = 0;
    PUT(&voice->args, VOICE, loop_start, 0);
    PUT(&voice->args, VOICE, loop_end, NOISE_FRAMES);
    voice_set_media(voice, &(struct voice_media){.format = &format, .pcm = &pcm});
    return voice;
}

/* Mixes the noise, and sends a large batch that begins with the command given. Returns the samples, and sets
 * `live` to the block in which that batch had been prepared. */
static float *mix_with_change(enum command_kind kind, const void *payload, size_t size, int *live)
{
    struct mixer_config config = {.rate = RATE,
                                  .channels = 2,
                                  .block_frames = BLOCK,
                                  .voices = CAP,
                                  .fade_blocks = 1,
                                  .manual_clock = true,
                                  .whole_blocks = true};
    struct mixer *mixer = mixer_open(&config, (struct hrtf_setting){.mode = HRTF_OFF}, &(struct fault){0});
    assert_non_null(mixer);
    open_scene();
    scene.hooks = (struct scene_hooks){.owner = mixer,
                                       .acquire_source = acquire_mixer_source,
                                       .release_source = release_mixer_source,
                                       .source_lead = mixer_source_lead};
    struct world *world = new_world(new_account());
    struct voice *voice = start_distant_noise(world);
    float(*blocks)[2 * BLOCK] = keep(calloc(MIXED_BLOCKS, sizeof *blocks));
    for (int block = 0; block < MIXED_BLOCKS; block++) {
        if (block == BLOCKS_BEFORE) {
            struct batch *batch = new_batch(world);
            add(batch, kind, kind == COMMAND_set ? voice : NULL, payload, size);
            start_voices(batch, world, CROWD, 0);
        }
        scene_prepare(&scene);
        assert_true(mixer_begin_block(mixer));
        scene_assign(&scene, CAP);
        memcpy(blocks[block], mixer_render(mixer, &scene, 1).samples, sizeof *blocks);
        scene_advance(&scene, BLOCK);
        *live = world->phase != WORLD_LIVE ? block + 1 : *live;
    }
    mixer_close(mixer);
    return *blocks;
}

static void check_heard_only_once_live(enum command_kind kind, const void *payload, size_t size)
{
    int live = 0;
    const float *unchanged =
        mix_with_change(COMMAND_set, &(struct set_command){0}, sizeof(struct set_command), &live);
    const float *changed = mix_with_change(kind, payload, size, &live);
    assert_in_range(live, BLOCKS_BEFORE + 4, MIXED_BLOCKS - 10);
    int same = 0;
    while (same < MIXED_BLOCKS * 2 * BLOCK && changed[same] == unchanged[same])
        same++;
    assert_in_range(same / (2 * BLOCK), live, live + 4);
}

TEST(mixer_hears_no_change_to_a_real_voice_before_its_batch_is_prepared)
{
    struct set_command flatten = {0}, move = {0}, leave_loop = {0}, speakers = {0};
    PUT(&flatten.args, VOICE, position, (struct place){0});
    PUT(&move.args, VOICE, position, ((struct place){.set = true, .at = {50, 0, 0}}));
    PUT(&leave_loop.args, VOICE, loop, false);
    PUT(&speakers.args, VOICE, virtual_speakers, true);
    PUT(&speakers.args, VOICE, max_gain, 0.001f);
    struct listener_args thick_air;
    table_init(&listener_table, &thick_air);
    thick_air.air = 10;
    check_heard_only_once_live(COMMAND_set, &flatten, sizeof flatten);
    check_heard_only_once_live(COMMAND_set, &move, sizeof move);
    check_heard_only_once_live(COMMAND_set, &leave_loop, sizeof leave_loop);
    check_heard_only_once_live(COMMAND_set, &speakers, sizeof speakers);
    check_heard_only_once_live(COMMAND_listener, &thick_air, sizeof thick_air);
    struct effect distortion;
    struct set_command filter = {0}, resend = {0};
    effect_init(&distortion, 0, EFFECT_DISTORTION);
    PUT(&filter.args, VOICE, direct_gain_lf, 0.1f);
    PUT(&resend.args, VOICE, sends, ((struct sends){1, {{.gain = 9, .gain_hf = 1, .gain_lf = 1}}}));
    check_heard_only_once_live(COMMAND_effect, &distortion, sizeof distortion);
    check_heard_only_once_live(COMMAND_set, &filter, sizeof filter);
    check_heard_only_once_live(COMMAND_set, &resend, sizeof resend);
}

TEST(other_account_is_heard_at_once_while_one_with_many_worlds_shares_one_budget)
{
    open_scene();
    struct scene_account *greedy = new_account();
    for (int i = 0; i < 8; i++) {
        struct world *world = new_world(greedy);
        start_voices(new_batch(world), world, CROWD / 2, 0);
    }
    struct world *world = new_world(new_account());
    for (int i = 0; i < 8; i++) {
        struct voice *voice = start_voices(new_batch(world), world, 1, 1);
        run_block();
        assert_non_null(voice->source);
        assert_between((double)greedy->work / (double)scene.budget.size, 0.9, 1.1);
    }
}

TEST(world_that_is_preparing_still_gives_up_sources_to_another)
{
    open_scene();
    struct world *busy = new_world(new_account()), *other = new_world(new_account());
    start_voices(new_batch(busy), busy, CAP, 1);
    run_block();
    start_voices(new_batch(busy), busy, CROWD, 0);
    start_voices(new_batch(other), other, CAP, 1);
    run_block();
    assert_int_equal(busy->phase, WORLD_IN_BATCH);
    assert_int_equal(other->real_count, CAP / 2);
    assert_int_equal(scene.real_count, CAP);
}

/* Starts four voices whose clips load in the order given. The first two start past their ends, so they give
 * up their rows. Returns which voice is summed first, since that decides the last bits of the mix. */
static ptrdiff_t first_voice_summed(const int load_order[4])
{
    open_scene();
    struct world *world = new_world(new_account());
    struct batch *batch = new_batch(world);
    struct voice *voices = start_voices(batch, world, 4, 1);
    voices[0].args.offset = voices[1].args.offset = 20;
    for (int i = 0; i < 4; i++) {
        struct voice *voice = &voices[load_order[i]];
        add(batch, COMMAND_ready, voice, &voice->media, sizeof voice->media);
        voice->media = (struct voice_media){0};
    }
    run_block();
    assert_int_equal(world->real_count, 2);
    return CONTAINER(world->real.next, struct voice, ranking_link) - voices;
}

TEST(order_in_which_clips_load_does_not_change_the_order_of_their_voices)
{
    assert_int_equal(first_voice_summed((int[]){0, 1, 2, 3}), first_voice_summed((int[]){1, 0, 2, 3}));
}

TEST(stream_stays_supplied_while_its_world_prepares)
{
    open_scene();
    struct world *world = new_world(new_account());
    struct voice *music = start_voices(new_batch(world), world, 1, 1);
    music->kind = KIND_FILE_STREAM;
    music->media.capacity = RATE;
    run_block();
    start_voices(new_batch(world), world, CROWD, 0);
    do {
        run_block();
        assert_int_equal(music->supplied, scene.now - BLOCK + RATE / 10);
    } while (world->phase != WORLD_LIVE);
    assert_int_equal(releases, 0);
}

static unsigned pick(unsigned *seed, int choices)
{
    return (unsigned)rand_r(seed) % (unsigned)choices;
}

static void add_random_start(struct batch *batch, struct world *world, struct voice *voice,
                             struct voice *other, unsigned *seed)
{
    static const struct format brief = {.rate = RATE, .channels = 1, .frames = RATE / 20};
    struct voice_args args;
    table_init(&voice_table, &args);
    args.channel = (int)pick(seed, 8);
    args.gain = (float)pick(seed, 100) / 100;
    args.when_virtual = (int)pick(seed, 3);
    args.repeat = (int)pick(seed, 2);
    if (!pick(seed, 4))
        PUT(&args, VOICE, at, scene.time_s + pick(seed, 4) * 0.02);
    voice_init(voice, world, KIND_LOOP, &args);
    voice_set_media(voice, &(struct voice_media){.format = &brief});
    add(batch, COMMAND_start, voice, &(struct start_command){pick(seed, 4) ? NULL : other, NAN},
        sizeof(struct start_command));
}

static void add_random_change(struct batch *batch, struct voice *voice, struct voice *other, unsigned *seed)
{
    struct set_command set = {0};
    struct channel_args channel = {.channel = 1 + (int)pick(seed, 7)};
    struct stop_command stop = {pick(seed, 2) * 0.02, NAN, pick(seed, 2) && other != voice ? other : NULL};
    struct limit_command limit = {
        .args = {.channel = channel.channel, .instances = (int)pick(seed, 500), .steal = (int)pick(seed, 3)}};
    PUT(&set.args, VOICE, offset, pick(seed, 4) * 0.01);
    PUT(&channel, CHANNEL, parent, (int)pick(seed, channel.channel + 1) - 1);
    PUT(&channel, CHANNEL, paused, !pick(seed, 8));
    unsigned choice = pick(seed, 20);
    if (choice == 0)
        add(batch, COMMAND_channel, NULL, &channel, sizeof channel);
    else if (choice == 1)
        add(batch, COMMAND_limit, NULL, &limit, sizeof limit);
    else if (choice < 8)
        add(batch, COMMAND_set, voice, &set, sizeof set);
    else
        add(batch, COMMAND_stop, voice, &stop, sizeof stop);
}

static void check_channels(const struct world *world)
{
    for (int number = 0; number < 8; number++) {
        const struct channel *channel = &world->channels[number];
        assert_int_equal(channel->ancestry, channel_ancestry(&world->tree, number));
        assert_int_equal(channel->family, channel_family(&world->tree, number));
        int count = 0;
        for (uint64_t family = channel->family; family;)
            count += world->channels[mask_take(&family)].group.count;
        assert_int_equal(channel->family_count, count);
    }
}

/* Returns how many ends were reported. The loop thread frees such a voice, so nothing may point at it. */
static int take_ends(void)
{
    int ends = 0;
    for (struct voice_event event; scene_take_event(&scene, &event); ends++) {
        const struct voice *voice = event.voice;
        const struct list *links[] = {&voice->work_link,   &voice->ranking_link, &voice->follower_link,
                                      &voice->followers,   &voice->replaced,     &voice->replaced_link,
                                      &voice->channel_link};
        assert_true(event.kinds == VOICE_EVENT_ENDED && !voice->source && voice->row < 0);
        for (size_t i = 0; i < sizeof links / sizeof(struct list *); i++)
            assert_true(list_is_empty(links[i]));
    }
    return ends;
}

TEST(random_batches_that_are_cut_anywhere_end_every_voice_exactly_once)
{
    enum { VOICES = 4000 };
    for (unsigned round = 0, seed = 1; round < 10; round++) {
        open_scene();
        scene.config.block_frames = 16 << round % 3;
        struct world *world = new_world(new_account());
        struct voice *voices = keep(calloc(VOICES, sizeof *voices));
        int started = 0, ends = 0;
        while (started < VOICES) {
            struct batch *batch = new_batch(world);
            for (unsigned left = pick(&seed, 1000); left > 0 && started < VOICES; left--) {
                struct voice *other =
                    started ? &voices[started - 1 - (int)pick(&seed, started) % 4 * started / 4] : NULL;
                if (!started || pick(&seed, 2))
                    add_random_start(batch, world, &voices[started++], other, &seed);
                else
                    add_random_change(batch, &voices[pick(&seed, started)], other, &seed);
            }
            for (unsigned blocks = pick(&seed, 40); blocks > 0; blocks--, ends += take_ends()) {
                scene_prepare(&scene);
                int cap = pick(&seed, 8) ? CAP : CAP / 2;
                scene_assign(&scene, cap);
                pick(&seed, 50) ? scene_advance(&scene, scene.config.block_frames) : scene_skip(&scene, 500);
                assert_in_range(scene.real_count, 0, cap);
                check_channels(world);
            }
        }
        struct batch *batch = new_batch(world);
        for (int i = 0; i < VOICES; i++)
            add(batch, COMMAND_stop, &voices[i], &(struct stop_command){.start_s = NAN},
                sizeof(struct stop_command));
        for (int i = 0; i < 1000; i++, ends += take_ends())
            run_block();
        assert_int_equal(ends, VOICES);
        assert_int_equal(world->columns.count + scene.real_count + world_has_backlog(world), 0);
    }
}

TEST(first_and_last_play_of_a_large_batch_start_on_the_same_frame_of_the_real_clock)
{
    rig_start_daemon("--clock real");
    send_steady_clip(&rig.wire, 1, 0.25f, 1);
    json_t *entries = starts("loop", 1, 1, "{'pan': -1}");
    json_t *more[] = {starts("loop", 3, LIMIT_VOICES - 2, "{'gain': 0}"), starts("loop", 2, 1, "{'pan': 1}")};
    for (int i = 0; i < 2; i++) {
        json_array_extend(entries, more[i]);
        json_decref(more[i]);
    }
    send_batch(&rig.wire, entries);
    AWAIT(rig_status("voices.real") == 2);
    check_work(1.25);
    rig_kill(SIGTERM);
    struct samples output = rig_output(0);
    int64_t onset = samples_onset(output, 0.01);
    assert_true(onset >= 0);
    assert_near(samples_at(output, onset, LEFT), samples_at(output, onset, RIGHT), 1e-6);
}

RUN_TESTS(SANDBOXED(large_batch_takes_several_blocks_and_every_part_of_it_is_heard_from_the_same_one),
          SANDBOXED(crowd_that_waits_for_one_beat_starts_in_phase_and_within_the_budget),
          SANDBOXED(mixer_hears_no_change_to_a_real_voice_before_its_batch_is_prepared),
          SANDBOXED(other_account_is_heard_at_once_while_one_with_many_worlds_shares_one_budget),
          SANDBOXED(world_that_is_preparing_still_gives_up_sources_to_another),
          SANDBOXED(order_in_which_clips_load_does_not_change_the_order_of_their_voices),
          SANDBOXED(stream_stays_supplied_while_its_world_prepares),
          SANDBOXED(random_batches_that_are_cut_anywhere_end_every_voice_exactly_once),
          RIGGED(first_and_last_play_of_a_large_batch_start_on_the_same_frame_of_the_real_clock))
