#include "daemon/output/pipewire/stream.h"

#include "daemon/base/realtime.h"
#include "protocol/base/clock.h"

#include <pipewire/pipewire.h>
#include <spa/node/io.h>
#include <spa/param/audio/format-utils.h>
#include <spa/param/props.h>

/* Every program on the device waits for each stream's frames. So the stream gives up on the mix after this
 * part of a cycle, and the others still have time to finish it. */
#define WAITING_PART 0.75
/* Every icon theme has an icon of this name. */
#define ICON "applications-games"

struct playback_stream {
    const struct output_config *config;
    struct pull *pull;
    struct stream_figures *figures;
    struct pw_stream *stream;
    struct spa_hook listener;
    _Atomic(const struct spa_io_position *) position; /* The server describes each cycle here. */
    atomic_bool was_paused;

    /* Only the real-time thread uses the rest. */
    struct spa_io_clock last_cycle;
    double deadline_s;
    double heard_s; /* The next frame that the stream is given will be heard at this time. */
};

static double duration_s(const struct spa_io_clock *cycle)
{
    return (double)cycle->duration * cycle->rate.num / SPA_MAX(cycle->rate.denom, 1U);
}

/* A stream is not told of xruns. But whether a program or the device was late, the cycle after one starts
 * later than it should. */
static bool follows_xrun(const struct spa_io_clock *cycle, const struct spa_io_clock *last)
{
    double late_s = (double)(int64_t)(cycle->nsec - last->next_nsec) / 1e9;
    return cycle->id == last->id && cycle->rate.denom == last->rate.denom && last->next_nsec > last->nsec &&
           late_s > 0.5 * SPA_MAX(duration_s(cycle), duration_s(last));
}

static void begin_cycle(struct playback_stream *stream, const struct spa_io_clock *cycle)
{
    struct stream_figures *figures = stream->figures;
    int rate = stream->config->rate;
    stream->deadline_s = monotonic_s() + WAITING_PART * duration_s(cycle);
    if (!atomic_exchange(&stream->was_paused, false) && follows_xrun(cycle, &stream->last_cycle))
        figures->xruns++;
    stream->last_cycle = *cycle;
    figures->period_frames = (int)(duration_s(cycle) * rate + 0.5);
    struct pw_time time = {0};
    pw_stream_get_time_n(stream->stream, &time, sizeof time);
    double delay_s = (double)time.delay * time.rate.num / SPA_MAX(time.rate.denom, 1U);
    /* A sink that states no delay still plays each cycle's frames only during the next. */
    figures->latency_s = (delay_s > 0 ? delay_s : duration_s(cycle)) + (double)time.buffered / rate;
    /* All streams are told the same start of the cycle, so two of them can be lined up to the sample. */
    stream->heard_s = (double)cycle->nsec / 1e9 + figures->latency_s;
}

static void fill(struct playback_stream *stream, const struct pw_buffer *buffer)
{
    const struct spa_data *data = &buffer->buffer->datas[0];
    uint32_t frame_bytes = (uint32_t)stream->config->channels * (uint32_t)sizeof(float);
    uint64_t wanted = buffer->requested ? buffer->requested : (uint64_t)stream->figures->period_frames;
    uint32_t frames = data->data ? (uint32_t)SPA_MIN(wanted, data->maxsize / frame_bytes) : 0;
    if (frames)
        pull_read(stream->pull, data->data, (int)frames, stream->deadline_s, stream->heard_s);
    stream->heard_s += (double)frames / stream->config->rate;
    *data->chunk = (struct spa_chunk){.size = frames * frame_bytes, .stride = (int32_t)frame_bytes};
}

/* When PipeWire resamples the stream, it may call this more than once in a cycle. */
static void on_process(void *data)
{
    struct playback_stream *stream = data;
    const struct spa_io_position *position = stream->position;
    struct pw_buffer *buffer = position ? pw_stream_dequeue_buffer(stream->stream) : NULL;
    if (!buffer)
        return;
    struct spa_io_clock cycle = position->clock;
    if (cycle.nsec != stream->last_cycle.nsec)
        begin_cycle(stream, &cycle);
    fill(stream, buffer);
    pw_stream_queue_buffer(stream->stream, buffer);
}

static void on_io_changed(void *data, uint32_t id, void *area, uint32_t size)
{
    (void)size;
    struct playback_stream *stream = data;
    if (id == SPA_IO_Position) {
        stream->was_paused = true;
        stream->position = area;
    }
}

static void on_state_changed(void *data, enum pw_stream_state old, enum pw_stream_state state,
                             const char *error)
{
    (void)old, (void)state, (void)error;
    ((struct playback_stream *)data)->was_paused = true;
}

static void on_control(void *data, uint32_t id, const struct pw_stream_control *control)
{
    struct stream_figures *figures = ((struct playback_stream *)data)->figures;
    if (id == SPA_PROP_mute && control->n_values)
        figures->is_muted = control->values[0] > 0;
    if (id == SPA_PROP_channelVolumes && control->n_values)
        figures->volume = control->values[0];
}

static struct pw_properties *describe(const struct output_config *config, const struct sink *sink)
{
    struct pw_properties *props = pw_properties_new(
        PW_KEY_MEDIA_TYPE, "Audio", PW_KEY_MEDIA_CATEGORY, "Playback", PW_KEY_MEDIA_ROLE, "Game",
        PW_KEY_NODE_NAME, "foley", PW_KEY_NODE_DESCRIPTION, "Foley", PW_KEY_APP_NAME, "Foley",
        PW_KEY_APP_ICON_NAME, ICON, PW_KEY_MEDIA_ICON_NAME, ICON, NULL);
    if (!props)
        return NULL;
    pw_properties_setf(props, PW_KEY_NODE_LATENCY, "%d/%d", config->block_frames, config->rate);
    pw_properties_setf(props, PW_KEY_NODE_RATE, "1/%d", config->rate);
    if (sink) {
        pw_properties_setf(props, PW_KEY_TARGET_OBJECT, "%" PRIu64, sink->serial);
        /* Otherwise WirePlumber takes a stream that names the default sink to be following the default. */
        pw_properties_set(props, PW_KEY_NODE_DONT_RECONNECT, "true");
    }
    return props;
}

/* PipeWire adapts this layout and rate to the device's, and does so again whenever those change. */
static bool connect_stream(struct playback_stream *stream)
{
    struct spa_audio_info_raw format = {
        .format = SPA_AUDIO_FORMAT_F32,
        .rate = (uint32_t)stream->config->rate,
        .channels = (uint32_t)stream->config->channels,
        .position = {SPA_AUDIO_CHANNEL_FL, SPA_AUDIO_CHANNEL_FR, SPA_AUDIO_CHANNEL_FC, SPA_AUDIO_CHANNEL_LFE,
                     SPA_AUDIO_CHANNEL_RL, SPA_AUDIO_CHANNEL_RR, SPA_AUDIO_CHANNEL_SL, SPA_AUDIO_CHANNEL_SR}};
    uint64_t room[128];
    struct spa_pod_builder builder = {.data = room, .size = sizeof room};
    const struct spa_pod *param = spa_format_audio_raw_build(&builder, SPA_PARAM_EnumFormat, &format);
    return pw_stream_connect(stream->stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
                             PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS |
                                 PW_STREAM_FLAG_RT_PROCESS,
                             &param, 1) >= 0;
}

static int take_priority(struct spa_loop *loop, bool is_async, uint32_t sequence, const void *data,
                         size_t size, void *owner)
{
    (void)loop, (void)is_async, (void)sequence, (void)data, (void)size, (void)owner;
    realtime_ask(REALTIME_PLAYING);
    return 0;
}

/* The whole graph waits for the stream from its first cycle on, so its thread must have priority by then. */
static void prepare_thread(struct pw_core *core)
{
    uint32_t count;
    const struct spa_support *support = pw_context_get_support(pw_core_get_context(core), &count);
    struct spa_loop *loop = spa_support_find(support, count, SPA_TYPE_INTERFACE_DataLoop);
    if (loop)
        spa_loop_invoke(loop, take_priority, 0, NULL, 0, true, NULL);
}

struct playback_stream *playback_stream_open(struct pw_core *core, const struct output_config *config,
                                             const struct sink *sink, struct pull *pull,
                                             struct stream_figures *figures)
{
    static const struct pw_stream_events events = {
        PW_VERSION_STREAM_EVENTS, .state_changed = on_state_changed, .control_info = on_control,
        .io_changed = on_io_changed, .process = on_process};
    struct playback_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return NULL;
    *stream =
        (struct playback_stream){.config = config, .pull = pull, .figures = figures, .was_paused = true};
    prepare_thread(core);
    if ((stream->stream = pw_stream_new(core, "Games", describe(config, sink)))) {
        pw_stream_add_listener(stream->stream, &stream->listener, &events, stream);
        if (connect_stream(stream))
            return stream;
    }
    playback_stream_close(stream);
    return NULL;
}

void playback_stream_close(struct playback_stream *stream)
{
    if (stream && stream->stream)
        pw_stream_destroy(stream->stream);
    free(stream);
}

bool playback_stream_has_failed(const struct playback_stream *stream)
{
    enum pw_stream_state state = pw_stream_get_state(stream->stream, NULL);
    return state == PW_STREAM_STATE_ERROR || state == PW_STREAM_STATE_UNCONNECTED;
}

uint32_t playback_stream_node(const struct playback_stream *stream)
{
    return pw_stream_get_node_id(stream->stream);
}
