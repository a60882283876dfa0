foleyctl(1)

# NAME

foleyctl - control foleyd, the sound daemon for games

# SYNOPSIS

*foleyctl* [*--socket* _path_] _command_

# LOOKING

Each of these but *top* takes *--json*.

*status* [*--check*]
	The output, the mixer, the voices and the pool. With *--check* it fails when no device is working.
	If the sound server hangs, it names the device that does not answer.

*top*
	The same, live, with meters for clients and channels, and the voices. *q* quits.

*clients*
	Who is connected.

*voices* [_client_]
	Each voice's gain, factor by factor, and why it is silent or virtual.

*monitor* [_client_]
	Starts, ends, steals and refusals, with their reasons, as they happen.

*devices*
	The sound devices. A star marks the one in use.

*volumes*
	The saved volumes, also those of clients that are not connected.

# CHANGING

These are saved, and outlive a restart. Without a _client_, or with "master", they are about the whole mix.

*volume* [_client_] [_volume_]
	Shows or sets a volume, such as 0.5, 50% or -6dB. The client need not be connected.

	With + or - at its end, the value is a step from the present volume: 5%+, 5%- or 3dB+. Bind these to volume
	keys. A step up stops at 100%, and does not unmute. A sign in front makes no step: +3dB sets the volume to 3 dB
	above normal.

*forget* _client_
	Removes a saved volume and mute, such as one under a mistyped name. A client goes back to 100%, and the master
	to the configured volume.

*mute* [_client_] [on|off|toggle], *unmute* [_client_]
	Silences it, and keeps its volume.

*device* [_name_|_number_|default]
	Shows or switches the device. Part of a name will do, if only one device has it.

*hrtf* [auto|on|off]
	Shows or sets 3D sound for headphones.

*restart*
	The daemon fades out and executes itself afresh, with or without systemd, and reads its configuration again.
	It checks first. If there is a mistake, this prints it and fails, and the sound plays on.

# PLAYING AND RECORDING

*play* _file_... [*--loop*] [*--stream*] [*--gain* _volume_] [*--pitch* _factor_] [*--position* _x,y,z_] [*--name* _client_]
	Plays the files in turn, and returns when the last has ended. A _file_ of - is standard input, which is read to
	its end first.

*test*
	Walks a tone round the speakers.

*record* _file_ [*--seconds* _n_]
	Writes the final mix as .wav or .flac while it plays on, until Ctrl-C.

# EXAMPLES

```
espeak-ng --stdout hello | foleyctl play -
foleyctl volume asteroids -6dB
foleyctl volume 5%+
```

# EXIT STATUS

0 for success, 1 for a failure, 2 for wrong usage.

# SEE ALSO

*foleyd*(1)
