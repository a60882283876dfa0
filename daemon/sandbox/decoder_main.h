/* The start of a decoder process. The daemon executes itself again under the name below, with no arguments
 * and no environment, and with a socket as its standard input. Main thread. */
#pragma once

#define DECODER_PROCESS_NAME "foley-decoder"

/* Limits and confines the process, and then decodes until the daemon closes the socket. */
_Noreturn void decoder_main(void);
