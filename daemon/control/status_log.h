/* Logs what the audio thread and the output have been through, since neither may log. Loop thread. */
#pragma once

#include "daemon/control/server.h"

void journal_note_gauges(struct journal *journal, const struct gauges *gauges, const struct options *options);
void journal_note_output(struct journal *journal, const struct output_status *status);
