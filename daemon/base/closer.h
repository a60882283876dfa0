/* Closes the descriptors that came from clients, on threads of its own. A close can block for as long as the
 * client likes: for example, on a file of its own FUSE mount, or on a socket that lingers. Closing a client's
 * connection can too, because that closes the descriptors which are still unread in it. There is one closer
 * for the process, as there is one table of descriptors. Any thread but the audio thread. */
#pragma once

/* Takes the descriptor, and returns without waiting for it to be closed. */
void closer_close(int fd);

/* Returns how many descriptors are still open because they wait for a thread. */
int closer_backlog(void);
