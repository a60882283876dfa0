#include "daemon/output/pipewire/graph.h"

#include "protocol/base/list.h"

#include <fnmatch.h>
#include <pipewire/extensions/metadata.h>
#include <pipewire/pipewire.h>
#include <spa/param/param.h>
#include <spa/pod/parser.h>
#include <spa/utils/json.h>

/* A card's outputs are numbered, and one bit of a word stands for each. */
enum { MAX_CARD_OUTPUTS = 64 };

enum kind { SINK, CARD, LINK, DEFAULTS, CLIENT, MODULE, KIND_COUNT };

/* One of the server's objects. Each kind uses only the fields that name it. */
struct object {
    struct list link;
    struct graph *graph;
    enum kind kind;
    uint32_t id;
    struct pw_proxy *proxy;
    struct spa_hook listener;

    struct sink sink;           /* SINK */
    uint32_t card, card_output; /* SINK */
    bool is_worn;               /* SINK and CARD: its form is that of headphones. */
    uint64_t headphone_outputs; /* CARD: these outputs now lead to a headphone socket. */
    uint32_t from, to;          /* LINK */
    bool serves_pulseaudio;     /* CLIENT and MODULE */
};

struct graph {
    struct pw_registry *registry;
    struct spa_hook listener;
    struct list objects;
    char default_name[DEVICE_NAME_SIZE];
    bool has_asked;
};

#define EACH_OBJECT(object, graph)                                                      \
    for (struct object *object = CONTAINER((graph)->objects.next, struct object, link); \
         &object->link != &(graph)->objects; object = CONTAINER(object->link.next, struct object, link))

static const char *text_of(const struct spa_dict *props, const char *key)
{
    const char *text = props ? spa_dict_lookup(props, key) : NULL;
    return text ? text : "";
}

static uint32_t id_of(const struct spa_dict *props, const char *key)
{
    uint32_t id = SPA_ID_INVALID;
    spa_atou32(text_of(props, key), &id, 10);
    return id;
}

static struct object *find(const struct graph *graph, enum kind kind, uint32_t id)
{
    EACH_OBJECT (object, graph)
        if (object->kind == kind && object->id == id)
            return object;
    return NULL;
}

/* This suits both forms, such as "headset", and routes, such as "analog-output-headphones". */
static bool names_headphones(const char *name)
{
    return strcasestr(name, "headphone") || strcasestr(name, "headset");
}

static void update_headphones(const struct graph *graph)
{
    EACH_OBJECT (object, graph) {
        const struct object *card = object->kind == SINK ? find(graph, CARD, object->card) : NULL;
        bool is_routed = card && object->card_output < MAX_CARD_OUTPUTS &&
                         (card->headphone_outputs >> object->card_output & 1);
        /* A headset that has turned mono for a call cannot carry 3D sound. */
        object->sink.headphones =
            object->sink.channels != 1 && (object->is_worn || is_routed || (card && card->is_worn));
    }
}

static void on_sink_info(void *data, const struct pw_node_info *info)
{
    struct object *object = data;
    struct sink *sink = &object->sink;
    sink->channels = (int)info->n_input_ports;
    if (info->change_mask & PW_NODE_CHANGE_MASK_PROPS) {
        const char *name = text_of(info->props, PW_KEY_NODE_NAME);
        const char *description = text_of(info->props, PW_KEY_NODE_DESCRIPTION);
        snprintf(sink->node_name, sizeof sink->node_name, "%s", name);
        snprintf(sink->description, sizeof sink->description, "%s", *description ? description : name);
        spa_atou64(text_of(info->props, PW_KEY_OBJECT_SERIAL), &sink->serial, 10);
        object->card = id_of(info->props, PW_KEY_DEVICE_ID);
        object->card_output = id_of(info->props, "card.profile.device");
        object->is_worn = names_headphones(text_of(info->props, PW_KEY_DEVICE_FORM_FACTOR));
    }
    update_headphones(object->graph);
}

/* A route says which socket one of a card's outputs leads to. Plugging in headphones changes it. */
static void on_card_route(void *data, int sequence, uint32_t id, uint32_t index, uint32_t next,
                          const struct spa_pod *route)
{
    (void)sequence, (void)id, (void)index, (void)next;
    struct object *card = data;
    uint32_t direction = SPA_DIRECTION_INPUT, output = 0;
    const char *name = "";
    if (!route ||
        spa_pod_parse_object(route, SPA_TYPE_OBJECT_ParamRoute, NULL, SPA_PARAM_ROUTE_direction,
                             SPA_POD_Id(&direction), SPA_PARAM_ROUTE_device, SPA_POD_Int(&output),
                             SPA_PARAM_ROUTE_name, SPA_POD_String(&name)) < 0 ||
        direction != SPA_DIRECTION_OUTPUT || output >= MAX_CARD_OUTPUTS)
        return;
    card->headphone_outputs &= ~(UINT64_C(1) << output);
    card->headphone_outputs |= (uint64_t)(name && names_headphones(name)) << output;
    update_headphones(card->graph);
}

static void on_card_info(void *data, const struct pw_device_info *info)
{
    struct object *card = data;
    if (info->change_mask & PW_DEVICE_CHANGE_MASK_PROPS)
        card->is_worn = names_headphones(text_of(info->props, PW_KEY_DEVICE_FORM_FACTOR));
    for (uint32_t i = 0; (info->change_mask & PW_DEVICE_CHANGE_MASK_PARAMS) && i < info->n_params; i++) {
        if (info->params[i].id == SPA_PARAM_Route && (info->params[i].flags & SPA_PARAM_INFO_READ)) {
            pw_device_enum_params((struct pw_device *)card->proxy, 0, SPA_PARAM_Route, 0, UINT32_MAX, NULL);
            card->graph->has_asked = true;
        }
    }
    update_headphones(card->graph);
}

/* The default sink's value is JSON, such as {"name": "speakers"}. A NULL key removes every key. */
static int on_default(void *data, uint32_t subject, const char *key, const char *type, const char *value)
{
    (void)type;
    char *name = ((struct object *)data)->graph->default_name, field[16];
    if (subject != PW_ID_CORE || (key && !spa_streq(key, "default.audio.sink")))
        return 0;
    name[0] = '\0';
    struct spa_json whole, fields;
    spa_json_init(&whole, value ? value : "", value ? strlen(value) : 0);
    if (spa_json_enter_object(&whole, &fields) > 0 &&
        spa_json_get_string(&fields, field, (int)sizeof field) > 0 && spa_streq(field, "name"))
        spa_json_get_string(&fields, name, DEVICE_NAME_SIZE);
    return 0;
}

/* pipewire-pulse is known by its file of settings, and the programs that it serves by their API. */
static void on_client_info(void *data, const struct pw_client_info *info)
{
    ((struct object *)data)->serves_pulseaudio |=
        strstr(text_of(info->props, PW_KEY_CONFIG_NAME), "pipewire-pulse") ||
        spa_streq(text_of(info->props, PW_KEY_CLIENT_API), "pipewire-pulse");
}

static const struct pw_node_events sink_events = {PW_VERSION_NODE_EVENTS, .info = on_sink_info};
static const struct pw_device_events card_events = {PW_VERSION_DEVICE_EVENTS, .info = on_card_info,
                                                    .param = on_card_route};
static const struct pw_metadata_events defaults_events = {PW_VERSION_METADATA_EVENTS, .property = on_default};
static const struct pw_client_events client_events = {PW_VERSION_CLIENT_EVENTS, .info = on_client_info};

/* An object is of a kind if it has its type and, where a key is given, a value for the key that matches the
 * pattern. The server sends its details only if the kind has events. */
static const struct {
    const char *type, *key, *pattern;
    uint32_t version;
    const void *events;
} kinds[KIND_COUNT] = {
    [SINK] = {PW_TYPE_INTERFACE_Node, PW_KEY_MEDIA_CLASS, "Audio/@(Sink|Duplex)", PW_VERSION_NODE,
              &sink_events},
    [CARD] = {PW_TYPE_INTERFACE_Device, PW_KEY_MEDIA_CLASS, "Audio/Device", PW_VERSION_DEVICE, &card_events},
    [LINK] = {.type = PW_TYPE_INTERFACE_Link},
    [DEFAULTS] = {PW_TYPE_INTERFACE_Metadata, PW_KEY_METADATA_NAME, "default", PW_VERSION_METADATA,
                  &defaults_events},
    [CLIENT] = {PW_TYPE_INTERFACE_Client, NULL, NULL, PW_VERSION_CLIENT, &client_events},
    [MODULE] = {.type = PW_TYPE_INTERFACE_Module, PW_KEY_MODULE_NAME, "libpipewire-module-protocol-pulse"},
};

static bool is_of_kind(enum kind kind, const char *type, const struct spa_dict *props)
{
    return spa_streq(type, kinds[kind].type) &&
           (!kinds[kind].key ||
            fnmatch(kinds[kind].pattern, text_of(props, kinds[kind].key), FNM_EXTMATCH) == 0);
}

static void on_added(void *data, uint32_t id, uint32_t permissions, const char *type, uint32_t version,
                     const struct spa_dict *props)
{
    (void)permissions, (void)version;
    struct graph *graph = data;
    enum kind kind = SINK;
    while (kind < KIND_COUNT && !is_of_kind(kind, type, props))
        kind++;
    struct object *object = kind < KIND_COUNT ? malloc(sizeof *object) : NULL;
    if (!object)
        return;
    *object = (struct object){.graph = graph,
                              .kind = kind,
                              .id = id,
                              .from = id_of(props, PW_KEY_LINK_OUTPUT_NODE),
                              .to = id_of(props, PW_KEY_LINK_INPUT_NODE),
                              .serves_pulseaudio = kind == MODULE};
    list_init(&object->link);
    list_append(&graph->objects, &object->link);
    if (kinds[kind].events)
        object->proxy = pw_registry_bind(graph->registry, id, type, kinds[kind].version, 0);
    if (object->proxy)
        pw_proxy_add_object_listener(object->proxy, &object->listener, kinds[kind].events, object);
    graph->has_asked |= object->proxy != NULL;
}

static void forget(struct object *object)
{
    if (object->proxy) {
        spa_hook_remove(&object->listener);
        pw_proxy_destroy(object->proxy);
    }
    list_remove(&object->link);
    free(object);
}

static void on_removed(void *data, uint32_t id)
{
    struct graph *graph = data;
    LIST_EACH (link, &graph->objects)
        if (CONTAINER(link, struct object, link)->id == id)
            forget(CONTAINER(link, struct object, link));
}

struct graph *graph_open(struct pw_core *core)
{
    static const struct pw_registry_events events = {PW_VERSION_REGISTRY_EVENTS, .global = on_added,
                                                     .global_remove = on_removed};
    struct graph *graph = calloc(1, sizeof *graph);
    if (!graph || !(graph->registry = pw_core_get_registry(core, PW_VERSION_REGISTRY, 0))) {
        free(graph);
        return NULL;
    }
    list_init(&graph->objects);
    pw_registry_add_listener(graph->registry, &graph->listener, &events, graph);
    graph->has_asked = true;
    return graph;
}

void graph_close(struct graph *graph)
{
    if (!graph)
        return;
    LIST_EACH (link, &graph->objects)
        forget(CONTAINER(link, struct object, link));
    spa_hook_remove(&graph->listener);
    pw_proxy_destroy((struct pw_proxy *)graph->registry);
    free(graph);
}

bool graph_take_questions(struct graph *graph)
{
    bool has_asked = graph->has_asked;
    graph->has_asked = false;
    return has_asked;
}

/* A sink has no name until its details have come. */
static bool is_known_sink(const struct object *object)
{
    return object && object->kind == SINK && *object->sink.description;
}

int graph_sinks(const struct graph *graph, const struct sink **sinks, int most)
{
    int count = 0;
    for (int is_default = 1; is_default >= 0; is_default--)
        EACH_OBJECT (object, graph)
            if (count < most && is_known_sink(object) &&
                spa_streq(object->sink.node_name, graph->default_name) == is_default)
                sinks[count++] = &object->sink;
    return count;
}

const struct sink *graph_sink_of(const struct graph *graph, uint32_t node)
{
    EACH_OBJECT (object, graph) {
        const struct object *to =
            object->kind == LINK && object->from == node ? find(graph, SINK, object->to) : NULL;
        if (is_known_sink(to))
            return &to->sink;
    }
    return NULL;
}

bool graph_serves_pulseaudio(const struct graph *graph)
{
    EACH_OBJECT (object, graph)
        if (object->serves_pulseaudio)
            return true;
    return false;
}
