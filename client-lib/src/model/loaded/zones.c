#include "client-lib/src/model/loaded/zones.h"

#include "client-lib/src/model/base/arguments.h"

#include <stdlib.h>

void zones_init(struct zones *zones, struct context *context)
{
    *zones = (struct zones){.context = context};
    list_init(&zones->all);
}

void zones_finish(struct zones *zones)
{
    LIST_EACH (link, &zones->all)
        zone_free(zones, CONTAINER(link, struct zone, link));
}

struct zone *zones_find(const struct zones *zones, uint64_t id)
{
    return objects_find(&zones->context->objects, id, OBJECT_ZONE);
}

struct zone *zone_make(struct zones *zones, const struct zone_setting *setting)
{
    if (zones->count == LIMIT_ZONES) {
        FAIL(QUOTA, "zone: a game may have at most %d zones; free some", LIMIT_ZONES);
        return NULL;
    }
    struct zone *zone = malloc(sizeof *zone);
    if (!zone) {
        fault_no_memory(last_fault());
        return NULL;
    }
    if (!objects_add(&zones->context->objects, &zone->object, OBJECT_ZONE)) {
        free(zone);
        return NULL;
    }
    zone->setting = *setting;
    list_init(&zone->link);
    list_append(&zones->all, &zone->link);
    zones->count++;
    return zone;
}

/* A game may set a zone in every frame, which must not take the fade from a change of reverb. */
void zone_set(struct zones *zones, struct zone *zone, const struct zone_setting *setting)
{
    struct zone_setting *kept = &zone->setting;
    bool moves = kept->area.present != setting->area.present ||
                 table_differences(&zone_table, &kept->area, &setting->area, kept->area.present);
    bool changes = kept->reverb.present != setting->reverb.present ||
                   table_differences(&reverb_table, &kept->reverb, &setting->reverb,
                                     kept->reverb.present & ~BIT(REVERB_fade));
    kept->area = setting->area;
    if (changes)
        kept->reverb = setting->reverb;
    if (moves || changes)
        objects_note_change(&zones->context->objects, &zone->object, CHANGED_SETTING);
}

void zone_free(struct zones *zones, struct zone *zone)
{
    objects_remove(&zones->context->objects, &zone->object);
    list_remove(&zone->link);
    zones->count--;
    free(zone);
}
