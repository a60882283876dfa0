#include "client-lib/src/replica/records.h"

#include <stdlib.h>

void records_finish(struct records *records)
{
    for (size_t page = 0; page < OBJECT_SLOTS / RECORDS_A_PAGE; page++)
        free(records->pages[page]);
}

static void init(struct record *record, struct object *object)
{
    *record = (struct record){.object = object, .state = RECORD_UNSENT};
    list_init(&record->backlog_link);
    list_init(&record->load_link);
    list_init(&record->limit_link);
}

struct record *records_add(struct records *records, struct object *object)
{
    struct record **page = &records->pages[object_slot(object->id) / RECORDS_A_PAGE];
    if (!*page && !(*page = malloc(RECORDS_A_PAGE * sizeof **page)))
        return NULL;
    struct record *record = records_of(records, object);
    init(record, object);
    return record;
}

void record_unlink(struct record *record)
{
    list_remove(&record->backlog_link);
    list_remove(&record->load_link);
    list_remove(&record->limit_link);
}

void record_reset(struct record *record)
{
    record_unlink(record);
    init(record, record->object);
}
