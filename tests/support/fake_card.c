#include "tests/support/fake_card.h"

#include "tests/support/sound_server.h"

#ifdef HAVE_PIPEWIRE
#include <pipewire/pipewire.h>
#include <signal.h>
#include <spa/monitor/device.h>
#include <spa/monitor/utils.h>
#include <spa/pod/builder.h>
#include <sys/prctl.h>
#include <unistd.h>

struct card {
    struct spa_device device;
    struct spa_hook_list listeners;
    struct spa_param_info route;
    bool has_headphones;
};

static void announce(struct card *card)
{
    struct spa_device_info info = {
        .change_mask = SPA_DEVICE_CHANGE_MASK_PARAMS, .params = &card->route, .n_params = 1};
    spa_device_emit_info(&card->listeners, &info);
}

static int add_listener(void *self, struct spa_hook *listener, const struct spa_device_events *events,
                        void *data)
{
    struct card *card = self;
    spa_hook_list_append(&card->listeners, listener, events, data);
    announce(card);
    return 0;
}

static int answer_sync(void *self, int sequence)
{
    spa_device_emit_result(&((struct card *)self)->listeners, sequence, 0, 0, NULL);
    return 0;
}

static int list_routes(void *self, int sequence, uint32_t id, uint32_t first, uint32_t count,
                       const struct spa_pod *filter)
{
    (void)count, (void)filter;
    struct card *card = self;
    if (id != SPA_PARAM_Route || first > 0)
        return 0;
    uint64_t room[64];
    struct spa_pod_builder builder = {.data = room, .size = sizeof room};
    struct spa_result_device_params result = {.id = id, .next = 1};
    result.param = spa_pod_builder_add_object(
        &builder, SPA_TYPE_OBJECT_ParamRoute, id, SPA_PARAM_ROUTE_index, SPA_POD_Int(card->has_headphones),
        SPA_PARAM_ROUTE_direction, SPA_POD_Id(SPA_DIRECTION_OUTPUT), SPA_PARAM_ROUTE_name,
        SPA_POD_String(card->has_headphones ? "analog-output-headphones" : "analog-output-speaker"),
        SPA_PARAM_ROUTE_device, SPA_POD_Int((int)strtol(FAKE_CARD_OUTPUT, NULL, 10)));
    spa_device_emit_result(&card->listeners, sequence, 0, SPA_RESULT_TYPE_DEVICE_PARAMS, &result);
    return 0;
}

static void on_plug(void *self, int signal)
{
    (void)signal;
    struct card *card = self;
    card->has_headphones = !card->has_headphones;
    card->route.flags ^= SPA_PARAM_INFO_SERIAL;
    announce(card);
}

pid_t fake_card_start(void)
{
    pid_t child = fork();
    if (child)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    static const struct spa_device_methods methods = {SPA_VERSION_DEVICE_METHODS,
                                                      .add_listener = add_listener, .sync = answer_sync,
                                                      .enum_params = list_routes};
    struct card card = {.route = {.id = SPA_PARAM_Route, .flags = SPA_PARAM_INFO_READ}};
    card.device.iface = SPA_INTERFACE_INIT(SPA_TYPE_INTERFACE_Device, SPA_VERSION_DEVICE, &methods, &card);
    spa_hook_list_init(&card.listeners);
    sound_server_prepare_libpipewire();
    pw_init(NULL, NULL);
    struct pw_main_loop *loop = pw_main_loop_new(NULL);
    pw_loop_add_signal(pw_main_loop_get_loop(loop), SIGUSR1, on_plug, &card);
    struct pw_core *core = pw_context_connect(pw_context_new(pw_main_loop_get_loop(loop), NULL, 0), NULL, 0);
    struct pw_properties *props =
        pw_properties_new(PW_KEY_DEVICE_NAME, "card", PW_KEY_MEDIA_CLASS, "Audio/Device", NULL);
    if (core && pw_core_export(core, SPA_TYPE_INTERFACE_Device, &props->dict, &card.device, 0))
        pw_main_loop_run(loop);
    _exit(0);
}
#else
pid_t fake_card_start(void)
{
    skip();
    return 0;
}
#endif
