/* Answers the daemon's requests to decode files. Each open file has a thread, so that a slow one delays no
 * other. A decoder process runs this service for encoded files. For raw PCM, which needs no parser, a thread
 * of the daemon runs it. Any thread. */
#pragma once

/* Returns when the other end of the socket has closed. The socket is closed by the last thread that uses it,
 * which may be later if the disk holds that thread up. */
void decode_service_run(int socket);
