#include "daemon/frames/lifeline.h"

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel knows of one list for each thread. It is circular, and ends at its head. */
static _Thread_local struct robust_list_head head;

static _Atomic uint32_t *word_of(struct lifeline *lifeline)
{
    return (void *)((char *)lifeline + head.futex_offset);
}

bool lifeline_hold(struct lifeline *lifeline)
{
    if (!head.list.next)
        head = (struct robust_list_head){.list.next = &head.list, .futex_offset = sysconf(_SC_PAGESIZE)};
    if (syscall(SYS_set_robust_list, &head, sizeof head) != 0)
        return false;
    /* The thread may be killed between any two of these steps, so they must not change places. */
    lifeline->entry.next = head.list.next;
    atomic_signal_fence(memory_order_seq_cst);
    head.list.next = &lifeline->entry;
    *word_of(lifeline) = (uint32_t)gettid();
    return true;
}

void lifeline_release(struct lifeline *lifeline)
{
    *word_of(lifeline) = 0;
    struct robust_list *before = &head.list;
    while (before->next != &lifeline->entry)
        before = before->next;
    before->next = lifeline->entry.next;
}
