/* Carries messages from the loop thread to the audio thread, and reports back the other way. It takes no
 * lock, so neither thread ever waits for the other. Each function names its thread. */
#pragma once

#include "daemon/engine/config.h"
#include "daemon/engine/gauges.h"
#include "daemon/engine/message.h"

struct mailbox;

/* Loop thread. mailbox_open returns NULL when memory has run out. */
struct mailbox *mailbox_open(const struct engine_config *config, struct gauges *gauges);
void mailbox_close(struct mailbox *mailbox);
void mailbox_submit(struct mailbox *mailbox, struct engine_message *message);
bool mailbox_take_report(struct mailbox *mailbox, struct engine_report *report);
void mailbox_ask_to_stop(struct mailbox *mailbox);

/* Any thread. Ends the audio thread's mailbox_wait. */
void mailbox_wake(struct mailbox *mailbox);

/* The rest is for the audio thread. */

bool mailbox_is_stopping(const struct mailbox *mailbox);
bool mailbox_has_messages(const struct mailbox *mailbox);
/* Waits for mailbox_wake, or until `deadline_s` on CLOCK_MONOTONIC. */
void mailbox_wait(struct mailbox *mailbox, double deadline_s);
/* Sets whether a new message ends that wait. While blocks are being rendered it need not, because the next
 * block is soon enough, and the loop thread saves a system call. */
void mailbox_wake_on_message(struct mailbox *mailbox, bool wake);

/* Calls `run` for each message that has arrived, oldest first. */
void mailbox_receive(struct mailbox *mailbox, void (*run)(void *owner, struct engine_message *message),
                     void *owner);
/* Keeps a job to be sent back. The loop thread has only one job out at a time. */
void mailbox_finish_job(struct mailbox *mailbox, struct engine_message *message);
/* Sends back the scene's events, then the batches whose `return_frame` has come, and then the job. With
 * `at_once`, it sends back every batch that has been run. */
void mailbox_report(struct mailbox *mailbox, struct scene *scene, bool at_once);
/* Makes the next mailbox_report notify the loop thread, because a gauge or the tap has changed. */
void mailbox_request_notify(struct mailbox *mailbox);
