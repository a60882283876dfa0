libfoley(3)

# NAME

libfoley - play a game's sound through foleyd

# SYNOPSIS

```
#include <foley.h>

cc game.c $(pkg-config --cflags --libs foley)
```

# DESCRIPTION

The library keeps a game's sound state and sends what has changed to *foleyd*(1), once a frame. When the daemon
restarts, everything comes back by itself. No call waits for the daemon, except those under WAITING. None raises a
signal, prints, exits or aborts. Any thread may call.

This page lists the functions by task. foley.h gives each one's contract. A struct that starts with _size_ is begun
from its INIT macro, or from the function of the same name in lower case.

# CONNECTING

*foley_open* succeeds with or without a daemon, and *foley_close* ends it. Call *foley_update* each frame; a poll
loop calls it when *foley_fd* is readable or *foley_timeout_ms* has passed. *foley_poll_event* gives ends, loads and
errors. *foley_get_status* says why nothing is heard. *foley_clock* is the time that exact starts refer to.

A call that fails changes nothing; *foley_last_error* and *foley_last_result* say why. *foley_version* is the
library's release.

# LOADING

*foley_load_file*, *foley_load_memory*, *foley_load_pcm* and the general *foley_load* make clips, which can be played
at once. *foley_load_keyed* renders one by a function of the game's. *foley_make_variations* makes a set that is played
like a clip. *foley_get_clip* describes one, and *foley_unload* frees it.

*foley_make_curve* and *foley_sample_curve* make a falloff of the game's own. *foley_set_curve* changes it, and
*foley_free_curve* frees it.

# PLAYING

*foley_play*, *foley_play_at* and *foley_loop* start voices. *foley_set_loops* and *foley_set_loops_strided* post a
whole set of loops by key, and *foley_loop_voice* gives a key's voice.

*foley_stream_file* and *foley_stream* have the daemon read a file as it plays. *foley_stream_generator* pulls from a
function. *foley_stream_pcm* is fed with *foley_stream_push*, as far as *foley_stream_room* allows, until
*foley_stream_end*.

# CHANGING VOICES

*foley_set_gain*, *foley_set_pitch*, *foley_set_pan*, *foley_set_occlusion*, *foley_set_position*,
*foley_set_direction*, *foley_set_paused*, *foley_set_looping*, *foley_seek*, and *foley_set_sound* for all at once.
*foley_get_voice* gives state and position.

*foley_stop*, *foley_crossfade*, *foley_stop_one_shots*, *foley_stop_channel* and *foley_stop_all* end them.

# THE MIX

*foley_set_listener*, *foley_set_reverb*, *foley_set_reverb_preset* and *foley_set_hrtf* describe the space.

*foley_set_channel_name*, *foley_set_channel_parent*, *foley_set_channel_gain*, *foley_set_channel_pitch*,
*foley_set_channel_lowpass*, *foley_set_channel_paused* and *foley_set_channel_pausable* shape the 64 channels.
*foley_set_state* pauses the world and scales channels. *foley_duck* lowers one channel while another sounds.
*foley_limit_clip* and *foley_limit_channel* limit instances.

# WAITING

*foley_wait_connected*, *foley_wait_loaded*, *foley_wait_voice*, and for tests *foley_wait_advance*.

# ENVIRONMENT

*FOLEY_SOCKET*
	The daemon's socket. The default is $XDG_RUNTIME_DIR/foley/socket, and then /run/foley/socket.

*FOLEY_DEBUG*=1
	Prints every message, decoded, on standard error.

# SEE ALSO

*foleyd*(1), *foleyctl*(1)
