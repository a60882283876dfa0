/* The extension ALC_FOLEY_manual_clock, with which a test moves a daemon's manual clock. Any thread may call,
 * without the lock. */
#pragma once

#include "client-lib/openal/base/openal.h"

/* This is alcAdvanceFOLEY. It sends the changes of the device's contexts, waits for their clips to load, and
 * makes the daemon mix `frames` more frames. It returns with every source's state up to date. It fails on the
 * real clock, or if the device has no context. Other threads' calls wait meanwhile. */
ALCboolean manual_clock_advance(ALCdevice *handle, ALCuint frames);
