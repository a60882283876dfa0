/* The stock of loopback devices. They are recycled as sources are: a submix takes one when it needs it, and
 * gives it back when it falls silent. Opening a device takes longer than a block, so a thread of the stock's
 * own keeps a spare one ready. Audio thread, except where noted.
 *
 * A set of modes is a mask, with the bit BIT(mode) for each mode of loopback.h. */
#pragma once

#include "daemon/mixer/loopback.h"

/* Clients have at most OWN_LOOPBACKS between them. Each mode may have one more for the shared submix, and one
 * as a spare. */
enum { OWN_LOOPBACKS = 8, MAX_LOOPBACKS = OWN_LOOPBACKS + 2 * LOOPBACK_MODES };

struct loopback_stock;

/* Any thread. It opens the first device, in this mode. Returns NULL if it fails. */
struct loopback_stock *loopback_stock_open(const struct mixer_config *config, int mode, struct fault *fault);
/* Any thread. If OpenAL is blocked, the devices are not freed, and last until the process ends. */
void loopback_stock_close(struct loopback_stock *stock);

/* Returns NULL while no spare in this mode is ready. The manual clock can wait, so there it opens one. */
struct loopback *loopback_stock_take(struct loopback_stock *stock, int mode);
void loopback_stock_give_back(struct loopback_stock *stock, const struct loopback *loopback);

/* Has a spare opened for each of these modes that lacks one. */
void loopback_stock_refill(struct loopback_stock *stock, unsigned modes);
/* Has the spares closed, but for one in each of these modes. Closing takes a lock of OpenAL's that rendering
 * needs too, so call this only while the mix is silent. */
void loopback_stock_trim(struct loopback_stock *stock, unsigned modes);

/* Returns how many devices are open. */
int loopback_stock_count(const struct loopback_stock *stock);
/* Returns the traits of the first device. */
const struct loopback_traits *loopback_stock_traits(const struct loopback_stock *stock);
/* Returns whether a device that was asked for HRTF, or for none, has had it. OpenAL cannot give it at every
 * rate. */
bool loopback_stock_gives_hrtf(const struct loopback_stock *stock, bool hrtf);
