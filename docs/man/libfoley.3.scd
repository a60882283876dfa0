libfoley(3)

# NAME

libfoley - play a game's sound through foleyd

# SYNOPSIS

```
#include <foley.h>

cc game.c $(pkg-config --cflags --libs foley)
```

# DESCRIPTION

The library keeps a full copy of a game's sound state, and once a frame sends the changes to *foleyd*(1). When the daemon
restarts, the library rebuilds that state in the new one. Any thread may call. No call waits for the daemon, except those
under WAITING. No call raises a signal, prints, exits or aborts.

This page lists the functions by task, and foley.h describes each in full. Start any struct whose first field is _size_
from its INIT macro, such as FOLEY_SOUND_INIT, or from the function that has the same name in lower case.

# CONNECTING

*foley_open* makes a connection, and succeeds whether or not a daemon is running. *foley_close* frees it.

Call *foley_update* once a frame to send the changes. A program with a poll loop calls it when the descriptor from
*foley_fd* is readable, or when the time from *foley_timeout_ms* has passed.

*foley_poll_event* reports that a sound has ended, has loaded or has failed. *foley_get_status* says why nothing is heard.
*foley_clock* reads the clock by which exact starts are scheduled.

A call that fails changes nothing, and *foley_last_error* and *foley_last_result* say why. *foley_version* returns the
library's release.

# LOADING

A clip is a sound in memory. *foley_load_file*, *foley_load_memory*, *foley_load_pcm* and the general *foley_load* make
clips, which you may play at once. *foley_load_keyed* makes one by calling a function of the game's.
*foley_make_variations* makes a set of clips that is played like one clip, and picks one at random each time.
*foley_reload* gives a clip a new sound while it plays. *foley_get_clip* describes a clip, and *foley_unload* frees it.

A curve gives a sound's gain at each distance. *foley_make_curve* makes one from points, and *foley_sample_curve* from a
function. *foley_set_curve* changes a curve, and *foley_free_curve* frees it.

# PLAYING

A voice is one playing sound. *foley_play*, *foley_play_at* and *foley_loop* start a voice from a clip.

With *foley_set_loops* or *foley_set_loops_strided*, the game lists all the loops that should be playing, each under a
key, and the library starts and stops voices to match. *foley_loop_voice* returns the voice of a key.

A stream is a voice whose sound is read or computed while it plays. With *foley_stream_file* and *foley_stream*, the daemon
reads it from a file. With *foley_stream_generator*, the library gets it from a function of the game's. With
*foley_stream_pcm*, the game supplies it: *foley_stream_room* says how much fits, *foley_stream_push* adds samples, and
*foley_stream_end* says that no more will come. *foley_stream_live* starts such a stream for the sound of a video: it keeps no
samples back, and keeps real time even when there is no daemon.

*foley_queue* starts a voice that plays clips one after another. *foley_enqueue* adds a clip to it, and *foley_queued* counts
those that have yet to finish.

# CHANGING VOICES

*foley_set_gain*, *foley_set_pitch*, *foley_set_pan*, *foley_set_spread*, *foley_set_occlusion*, *foley_set_position*,
*foley_set_direction*, *foley_set_paused*, *foley_set_looping* and *foley_seek* each change one thing about a voice.
*foley_set_sound* changes many at once, and *foley_move_voices* moves many voices at once. *foley_get_voice* returns a
voice's state and position.

*foley_stop* ends a voice, and *foley_crossfade* replaces it by another. *foley_stop_one_shots*, *foley_stop_channel* and
*foley_stop_all* end many voices.

# MUSIC AND SCHEDULING

*foley_set_tempo* gives a voice beats and bars, and each beat is then reported as an event. *foley_schedule_stop*,
*foley_schedule_fade* and *foley_schedule_crossfade* act at a moment, which *foley_at_time*, *foley_next_beat* or
*foley_next_bar* makes. *foley_cancel* cancels what is scheduled for a voice. *foley_schedule_channel_gain* and
*foley_cancel_channel_gain* do the same for the gain of a channel.

# THE MIX

*foley_set_listener* says where the 3D sound is heard from, and *foley_set_nth_listener* adds up to three more listeners
for a split screen. *foley_set_reverb* and *foley_set_reverb_preset* choose the
reverb, and *foley_set_hrtf* asks for 3D sound for headphones.

*foley_make_zone* gives a sphere or a box its own reverb. *foley_set_zone* changes such a zone, and *foley_free_zone*
removes it.

*foley_set_effect* puts an effect, such as an echo, into one of 16 slots, and *foley_set_effect_parameter* changes it.
*foley_set_sends* says which slots a voice feeds, and *foley_set_filter* filters its direct sound. *foley_effect_init* and
*foley_send_init* write the defaults of their structs.

A channel is a group of voices, and each game has 64. *foley_set_channel_name*, *foley_set_channel_parent*,
*foley_set_channel_gain*, *foley_set_channel_pitch*, *foley_set_channel_lowpass*, *foley_set_channel_paused* and
*foley_set_channel_pausable* change one. *foley_set_channel_lowpass_hz* and *foley_set_channel_highpass_hz* give it
cut-offs, and *foley_set_channel_effect* sends its voices to an effect slot.

*foley_set_state* pauses the game's sounds and turns channels down, as for a menu. *foley_duck* lowers one channel while
another sounds. *foley_limit_clip* and *foley_limit_channel* limit how many voices play at once.

*foley_get_meter* gives the peak and the loudness of the game's sound. *foley_get_channel_level* and
*foley_get_voice_level* give the level of one channel or voice, for a display or for lip sync. None of them waits.

# DEVICES

*foley_list_devices* gives the entries of a menu of sound devices, and *foley_set_device* chooses one for all games. Only
the daemon's user and root may choose.

# WAITING

*foley_wait_connected* waits for a daemon, *foley_wait_loaded* for all clips to load, and *foley_wait_voice* for a voice to
end. In a test, *foley_wait_advance* makes a daemon on the manual clock mix some frames, and waits for them.

# ENVIRONMENT

*FOLEY_SOCKET*
	The path of the daemon's socket. Without it, the library tries $XDG_RUNTIME_DIR/foley/socket, and then
	/run/foley/socket.

*FOLEY_DEBUG*=1
	Prints every message of the protocol, in readable form, on standard error.

# SEE ALSO

*foleyd*(1), *foleyctl*(1)
