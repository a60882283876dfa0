/* The two processes that "foleyctl run" leaves in the background. Each is foleyctl executed again under
 * another name. Neither is a child of the command, nor has its terminal, its folder or its descriptors. Main
 * thread only. */
#pragma once

#include <stdbool.h>

/* Starts "foley-keeper", which runs a foleyd that exits when it is idle, and starts it again if it is killed
 * or crashes. Their output goes to `log`. The keeper has `lifeline` open until it ends. On failure, errno
 * says why. */
bool keeper_start_daemon(char *foleyd, char *socket, int log, int lifeline);

/* Starts "foley-holder", which has `hold` open for as long as the calling process lives, even if that process
 * executes a program that closes every descriptor. */
void keeper_start_holder(int hold);

/* If this process is one of the two, this does its work and exits. Otherwise it returns. */
void keeper_main(int argc, char **argv);
