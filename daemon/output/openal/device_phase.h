/* The life cycle of the device output. The audio thread suspends and resumes it, and the device thread
 * reports what the device does. Any thread. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

enum device_phase {
    DEVICE_STARTING,  /* It has just been created or resumed, and the first try to open a device is not over.
                       */
    DEVICE_PLAYING,   /* A device takes blocks, and so paces the mix. */
    DEVICE_ABSENT,    /* No device takes blocks, and the device thread keeps trying to get one. */
    DEVICE_SUSPENDED, /* Nothing sounds, so the device is closed on purpose. */
};

enum device_event {
    DEVICE_ON_SUSPEND,
    DEVICE_ON_RESUME,
    DEVICE_ON_RUNNING, /* An open device has taken sound. */
    DEVICE_ON_FAILURE, /* The device did not open, has gone, or has stalled. */
    DEVICE_ON_CLOSE,
};

/* Applies an event atomically, and returns whether the phase changed. */
bool device_phase_apply(_Atomic enum device_phase *phase, enum device_event event);
