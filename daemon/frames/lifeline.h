/* Lets a client see that the daemon has died without making a system call. A lifeline is a word in shared
 * memory that holds the loop thread's id. The kernel has it in that thread's list of robust futexes, and so
 * clears it when the thread ends in any way. That is even before the sockets close. Loop thread only.
 *
 * A robust pthread mutex would do the same, but it keeps the list's pointers beside the word, where the
 * client could overwrite them. So this file makes its own list, and the loop thread must use no such mutex.
 */
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>

/* It must lie exactly one page before its word. */
struct lifeline {
    struct robust_list entry;
};

/* Fails if the kernel has no robust futexes. */
bool lifeline_hold(struct lifeline *lifeline);
/* Clears the word of a lifeline that is held. */
void lifeline_release(struct lifeline *lifeline);
