#include "daemon/output/openal/pulse_watch.h"

#include <math.h>

#ifdef HAVE_PULSE

#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <pthread.h>
#include <pulse/pulseaudio.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* An answer that takes longer than this does not tell closely enough when it was true. */
#define PROMPT_S 0.0006

struct pulse_watch {
    sem_t *wakeup;
    struct device_status *published;
    pa_threaded_mainloop *loop;
    pa_context *context;
    atomic_bool has_news;
    pthread_mutex_t lock; /* This guards `news`. */
    struct pulse_news news;
    int timing_fd; /* The device thread asks for a timing through this, and so needs no lock. */
    _Atomic double timing_sent_s, heard_s;

    /* Only the watch's thread uses the rest. */
    bool was_ready, is_timing;
    uint32_t playing_stream;
    uint32_t stream, sink; /* The list that is arriving has shown the daemon's stream on this sink. */
    double volume;
};

static struct pulse_news *begin_news(struct pulse_watch *watch)
{
    pthread_mutex_lock(&watch->lock);
    return &watch->news;
}

static void end_news(struct pulse_watch *watch)
{
    watch->has_news = true;
    pthread_mutex_unlock(&watch->lock);
    sem_post(watch->wakeup);
}

static void let_run(pa_operation *operation)
{
    if (operation)
        pa_operation_unref(operation);
}

static bool names_headphones(const char *text)
{
    return text && (strstr(text, "headphone") || strstr(text, "headset"));
}

/* A jack shows in the name of the active port. A USB or Bluetooth headset has a form factor. HRTF needs two
 * channels, which a headset lacks during a call. */
static void on_sink(pa_context *context, const pa_sink_info *sink, int end, void *self)
{
    (void)context;
    if (end || !sink->description)
        return;
    struct pulse_news *news = begin_news(self);
    text_copy(news->sink, sizeof news->sink, sink->description, strlen(sink->description));
    news->volume = ((struct pulse_watch *)self)->volume;
    news->headphones = sink->channel_map.channels == 2 &&
                       ((sink->active_port && names_headphones(sink->active_port->name)) ||
                        names_headphones(pa_proplist_gets(sink->proplist, PA_PROP_DEVICE_FORM_FACTOR)));
    end_news(self);
}

static bool is_own(const pa_sink_input_info *stream)
{
    const char *pid = pa_proplist_gets(stream->proplist, PA_PROP_APPLICATION_PROCESS_ID);
    return pid && strtol(pid, NULL, 10) == getpid();
}

/* The daemon's oldest stream is the one that plays. OpenAL Soft 1.19 makes another while it lists devices. */
static void on_stream(pa_context *context, const pa_sink_input_info *stream, int end, void *self)
{
    struct pulse_watch *watch = self;
    if (!end && is_own(stream) && stream->index < watch->stream) {
        watch->stream = stream->index;
        watch->sink = stream->sink;
        watch->volume = stream->mute ? 0 : pa_sw_volume_to_linear(pa_cvolume_avg(&stream->volume));
    }
    if (!end)
        return;
    if (watch->sink != PA_INVALID_INDEX)
        let_run(pa_context_get_sink_info_by_index(context, watch->sink, on_sink, watch));
    watch->playing_stream = watch->stream;
    watch->stream = watch->sink = PA_INVALID_INDEX;
}

/* PipeWire's PulseAudio service says that every stream holds nothing. */
static void on_timing(pa_context *context, const pa_sink_input_info *stream, int end, void *self)
{
    (void)context;
    struct pulse_watch *watch = self;
    double now_s = monotonic_s(), sent_s = watch->timing_sent_s;
    watch->is_timing = !end;
    if (end || !stream->buffer_usec || now_s - sent_s > PROMPT_S)
        return;
    watch->heard_s = (sent_s + now_s) / 2 + (double)(stream->buffer_usec + stream->sink_usec) / 1e6;
    sem_post(watch->wakeup);
}

static void on_timing_asked(pa_mainloop_api *api, pa_io_event *event, int fd, pa_io_event_flags_t flags,
                            void *self)
{
    (void)api, (void)event, (void)flags;
    struct pulse_watch *watch = self;
    eventfd_read(fd, &(eventfd_t){0});
    if (watch->is_timing || watch->playing_stream == PA_INVALID_INDEX)
        return;
    watch->is_timing = true;
    watch->heard_s = NAN;
    watch->timing_sent_s = monotonic_s();
    let_run(pa_context_get_sink_input_info(watch->context, watch->playing_stream, on_timing, watch));
}

static void look_again(struct pulse_watch *watch, bool sinks_changed)
{
    let_run(pa_context_get_sink_input_info_list(watch->context, on_stream, watch));
    if (!sinks_changed)
        return;
    begin_news(watch)->sinks_changed = true;
    end_news(watch);
}

static void on_event(pa_context *context, pa_subscription_event_type_t event, uint32_t index, void *self)
{
    (void)context, (void)index;
    look_again(self, (event & PA_SUBSCRIPTION_EVENT_FACILITY_MASK) == PA_SUBSCRIPTION_EVENT_SINK &&
                         (event & PA_SUBSCRIPTION_EVENT_TYPE_MASK) != PA_SUBSCRIPTION_EVENT_CHANGE);
}

static void on_state(pa_context *context, void *self)
{
    struct pulse_watch *watch = self;
    pa_context_state_t state = pa_context_get_state(context);
    if (state == PA_CONTEXT_READY) {
        watch->was_ready = true;
        let_run(pa_context_subscribe(context, PA_SUBSCRIPTION_MASK_SINK | PA_SUBSCRIPTION_MASK_SINK_INPUT,
                                     NULL, NULL));
        look_again(watch, true);
    } else if (state == PA_CONTEXT_FAILED) {
        struct pulse_news *news = begin_news(watch);
        news->has_ended = true;
        news->server_has_gone = watch->was_ready;
        end_news(watch);
        if (pa_context_errno(context) != PA_ERR_TIMEOUT)
            device_status_report_servers_end(watch->published);
    }
}

static bool start(struct pulse_watch *watch)
{
    if (watch->timing_fd < 0 || !(watch->loop = pa_threaded_mainloop_new()) ||
        !(watch->context = pa_context_new(pa_threaded_mainloop_get_api(watch->loop), "Foley")))
        return false;
    pa_mainloop_api *api = pa_threaded_mainloop_get_api(watch->loop);
    api->io_new(api, watch->timing_fd, PA_IO_EVENT_INPUT, on_timing_asked, watch);
    pa_threaded_mainloop_set_name(watch->loop, "foley-pulse");
    pa_context_set_state_callback(watch->context, on_state, watch);
    pa_context_set_subscribe_callback(watch->context, on_event, watch);
    return pa_context_connect(watch->context, NULL, PA_CONTEXT_NOAUTOSPAWN, NULL) >= 0 &&
           pa_threaded_mainloop_start(watch->loop) >= 0;
}

struct pulse_watch *pulse_watch_open(sem_t *wakeup, struct device_status *published)
{
    struct pulse_watch *watch = malloc(sizeof *watch);
    if (!watch)
        return NULL;
    *watch = (struct pulse_watch){.wakeup = wakeup,
                                  .published = published,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .timing_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                  .playing_stream = PA_INVALID_INDEX,
                                  .stream = PA_INVALID_INDEX,
                                  .sink = PA_INVALID_INDEX};
    if (start(watch))
        return watch;
    pulse_watch_close(watch);
    return NULL;
}

void pulse_watch_close(struct pulse_watch *watch)
{
    if (!watch)
        return;
    if (watch->context) {
        pa_threaded_mainloop_stop(watch->loop);
        pa_context_disconnect(watch->context);
        pa_context_unref(watch->context);
    }
    if (watch->loop)
        pa_threaded_mainloop_free(watch->loop);
    if (watch->timing_fd >= 0)
        close(watch->timing_fd);
    free(watch);
}

/* The watch's thread has no real-time priority, so the device thread does not wait for its lock. */
bool pulse_watch_take_news(struct pulse_watch *watch, struct pulse_news *news)
{
    if (!watch->has_news || pthread_mutex_trylock(&watch->lock) != 0)
        return false;
    *news = watch->news;
    watch->news = (struct pulse_news){0};
    watch->has_news = false;
    pthread_mutex_unlock(&watch->lock);
    return true;
}

void pulse_watch_ask_timing(struct pulse_watch *watch)
{
    eventfd_write(watch->timing_fd, 1);
}

double pulse_watch_take_timing(struct pulse_watch *watch, double asked_s)
{
    return watch->timing_sent_s >= asked_s ? atomic_exchange(&watch->heard_s, NAN) : (double)NAN;
}

#else

struct pulse_watch *pulse_watch_open(sem_t *wakeup, struct device_status *published)
{
    (void)wakeup, (void)published;
    return NULL;
}

void pulse_watch_close(struct pulse_watch *watch)
{
    (void)watch;
}

bool pulse_watch_take_news(struct pulse_watch *watch, struct pulse_news *news)
{
    (void)watch, (void)news;
    return false;
}

void pulse_watch_ask_timing(struct pulse_watch *watch)
{
    (void)watch;
}

double pulse_watch_take_timing(struct pulse_watch *watch, double asked_s)
{
    (void)watch, (void)asked_s;
    return NAN;
}

#endif
