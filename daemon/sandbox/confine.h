/* The seccomp filter of a decoder process. It leaves the process the descriptors that it is sent, memory and
 * threads. Every other system call fails with EPERM, so the process can open no file or socket, run no
 * program and signal no process. Any thread. */
#pragma once

#include "protocol/base/fault.h"

/* The only descriptor on which a confined thread may send and receive. It cannot close this one. */
enum { CONFINED_SOCKET = 0 };

/* Sets no_new_privs and installs the filter, for the calling thread and those that it starts later. */
bool confine_thread(struct fault *fault);

/* Finds out whether confine_thread works on this system, by trying it on a thread that then ends. */
bool confine_is_possible(struct fault *fault);
