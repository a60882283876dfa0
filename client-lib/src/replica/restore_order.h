/* The order in which voices are restored after a crash. Their clips are decoded in that order, so it decides
 * what is heard first. Under the library's lock. */
#pragma once

#include "client-lib/src/model/model.h"
#include "client-lib/src/replica/records.h"

/* Moves the record of every voice to `order`, starting with those that would be missed the most. */
void restore_order_voices(const struct model *model, const struct records *records, struct list *order);
