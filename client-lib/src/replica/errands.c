#include "client-lib/src/replica/errands.h"

#include "client-lib/src/replica/send_reloads.h"

void errands_send(struct errands *errands, const struct backlog *backlog, struct buffer *out)
{
    if (backlog->model->context.has_standby)
        return;
    send_devices(&errands->devices, backlog->model, out);
    if (!errands->samples.present && reloads_want_samples(backlog, &errands->samples)) {
        pack_request(out, REQUEST_SAMPLES, method_words[METHOD_samples]);
        pack_record(out, &excerpt_table, &errands->samples);
    }
    if (!errands->cancelled_loads && !buffer_size(&backlog->removals) &&
        (errands->cancelled_loads = loads_cancelled_count(backlog->loads))) {
        pack_request(out, REQUEST_CANCELLED, method_words[METHOD_sync]);
        pack_map(out, 0);
    }
}

void errands_take_reply(struct errands *errands, struct backlog *backlog, const struct rpc *reply)
{
    if (reply->id == REQUEST_SAMPLES && errands->samples.present) {
        errands->samples.present = 0;
        reloads_take_samples(backlog, errands->samples.clip, reply);
    } else if (reply->id == REQUEST_CANCELLED) {
        loads_release_cancelled(backlog->loads, errands->cancelled_loads);
        errands->cancelled_loads = 0;
    }
}
