foleyctl(1)

# NAME

foleyctl - control foleyd, the sound daemon for games

# SYNOPSIS

*foleyctl* [*--socket* _path_] _command_

# DESCRIPTION

*foleyctl* runs programs with their sound through Foley. It also shows what *foleyd*(1) is doing, changes its settings, and plays and records sound. A _client_ is a program that
is connected to the daemon, and goes by the name that it gave itself. A voice is one sound that a client is playing. A
voice is real while the daemon mixes it, and virtual while it does not.

# RUNNING A PROGRAM

*run* [*--name* _client_] [*--*] _command_ [_argument_...]
	Executes the command so that its sound, and that of the programs that it starts, goes through Foley. A program that
	uses OpenAL gets Foley's libopenal.so.1, even if it ships its own, and each of its sources is a voice. A program that
	uses ALSA's default device, directly or through SDL, libao or the like, is one voice. Nothing changes for any other
	program on the system.

	Each program is a client that goes by its own name, or by _client_ if you give *--name*.

	If no daemon is reachable, *run* starts one in the background, and starts it again if it crashes or is killed with
	SIGKILL. That daemon exits 3 seconds after the last command and the last client have gone. Its log is beside its
	socket, as socket.log.

	Foley cannot serve a 32-bit or statically linked program, a program in a container such as Flatpak's, or one that
	uses neither ALSA nor a shared OpenAL. A set-uid program cannot be given Foley's OpenAL. Where *run* can tell, it
	says so on standard error, and runs the command all the same.

# SEEING WHAT HAPPENS

Each of these commands except *top* takes *--json*.

*status* [*--check*]
	Shows the state of the output, the mixer, the voices and the pool of sources that real voices play on. It also
	says whether the sandbox in which files are decoded is on, and if not, why. With
	*--check*, it fails if no sound device is working. If the sound server hangs, it names the device that does not
	answer.

	It also shows the peak and the loudness of the mix and of each client that sounds. Loudness follows EBU R 128: M
	covers the last 0.4 s, S the last 3 s, and I all the time since the meter started. The meters run for 10 s after each
	*status* without *--check*. If they were off and there is sound, the command takes 0.4 s.

*top*
	Shows the same live, with level meters for clients and their channels, and a list of the voices. A client's
	meter shows its peak, and "limit" shows how far its limiter has lowered it.

	The up and down arrows, or *j* and *k*, select a client, a channel or a voice. *-* and *+*, or the left and right
	arrows, change a client's volume or a channel's trim by 1 dB, and *0* sets it to 0 dB. *m* mutes a client or a channel,
	and *s* solos a channel. *x* stops a voice, disconnects a client after you press *y*, or readmits one. *r* starts the
	meters afresh, and *q* quits.

*clients*
	Lists the connected clients.

*voices* [_client_]
	Shows each voice's kind and number, each factor in its gain, its size, cut-offs and effects, and why the voice is
	silent or virtual.
	It also shows a voice's tempo, its bar and beat, and what is scheduled for it.
	It names the reverb zones that the voice feeds and, on a split screen, the listener that hears it.
	If its clip has been reloaded, it says how often.

*monitor* [_client_]
	Prints a line whenever a voice starts, ends, is refused, or is stolen to make room for another, with the reason.

*devices*
	Lists the sound devices. A star marks the one in use.

*volumes*
	Lists the saved volumes, including those of clients that are not connected.

# CHANGING SETTINGS

The daemon saves these settings, so they outlast a restart. If you give no _client_, or give "master", the command applies
to the whole mix.

*volume* [_client_] [_volume_]
	Shows or sets a volume, such as 0.5, 50% or -6dB. The client need not be connected.

	A value that ends in + or - is a step from the present volume, as in 5%+, 5%- or 3dB+. Steps suit a keyboard's
	volume keys. A step up stops at 100%, and does not unmute. A sign in front is not a step: +3dB sets the volume to
	3 dB above normal.

*forget* _client_
	Removes a saved volume and mute, such as one that was saved under a mistyped name. A client goes back to 100%, and
	the master goes back to the configured volume.

*mute* [_client_] [on|off|toggle], *unmute* [_client_]
	Mutes or unmutes. The volume is kept for when the mute ends.

*device* [_name_|_number_|default]
	Shows the sound device, or switches to another. Part of a name is enough, if only one device matches it.

*hrtf* [auto|on|off]
	Shows or sets HRTF, which is 3D sound for headphones.

*restart*
	Hands the sound over to the *foleyd* that is now on disk, with the configuration that is now on disk, and returns once
	that daemon is the one heard. There is no break in the sound, with or without systemd. If the configuration has a
	mistake, or the new daemon fails in any other way, this command prints the cause and fails, and the old daemon plays
	on. See RESTARTS in *foleyd*(1).

# MIXING WHILE A GAME RUNS

A _channel_ is a number from 0 to 63, or the name that the client has given it. Trims, mutes and solos also cover the channels
within the channel. The daemon saves them under the client's name, so they outlast a restart of the daemon or of the game.

*trim* _client_ _channel_ [_volume_]
	Shows or sets a trim, which is a factor on whatever gain the client gives the channel. It takes the values and steps
	of *volume*, but its steps go on past 100%, up to +20 dB.

*mute* _client_ _channel_ [on|off|toggle], *unmute* _client_ _channel_
	Silences a channel, or lets it be heard again. The client does not notice.

*solo* _client_ _channel_ [on|off|toggle], *unsolo* _client_ [_channel_]
	While any of a client's channels is solo, its other channels are silent. Other clients play on. Without a
	_channel_, *unsolo* ends all the client's solos.

*trims* [_client_] [*--code*|*--json*]
	Lists the saved trims, mutes and solos. *--code* prints the trims as calls of *foley_set_channel_gain*, to copy into
	the game. If the game is connected, each call includes the gain that the game has set.

*untrim* _client_ [_channel_]
	Removes the trim, the mute and the solo of one channel, or of all the client's.

*stop* _client_ _voice_
	Fades a voice out and ends it. _voice_ is the number that *voices* shows, or the name of a sound, to stop all its
	voices. The library does not start a loop again that you have stopped, but the game may play the sound anew.

*disconnect* _client_, *readmit* _client_
	Closes a client's connection. The program runs on in silence, and the daemon refuses it until it is started again or
	you readmit it. In these two commands and in *stop*, _client_ may also be a process id.

# PLAYING AND RECORDING

*play* _file_... [*--loop*] [*--stream*] [*--gain* _volume_] [*--pitch* _factor_] [*--position* _x,y,z_] [*--name* _client_]
	Plays the files one after another, and returns when the last has ended. A _file_ of - means standard input, which
	is read to its end before it plays.

	*--loop* repeats until Ctrl-C. *--stream* reads each file as it plays, instead of loading it first. A *--pitch* of 2
	is an octave up. *--position* places the sound in 3D, with +x to the right, +y up and -z ahead. *--name* sets the
	client's name, which volumes and ducking rules go by.

*test*
	Plays a tone from each speaker in turn.

*record* [_client_] _file_ [*--seconds* _n_]
	Writes the final mix to a .wav or .flac file while the sound plays on. It stops at Ctrl-C, or after _n_ seconds.
	With _client_, it writes only the sound of the clients with that name, after their volume and limiter. That is silence
	while no such client plays, so you can start to record before the game starts.

# EXAMPLES

```
foleyctl run -- supertux2
foleyctl run --name speech -- aplay hello.wav
espeak-ng --stdout hello | foleyctl play -
foleyctl volume asteroids -6dB
foleyctl volume 5%+
foleyctl trim asteroids music -3dB
foleyctl trims asteroids --code
```

# EXIT STATUS

The status is 0 for success, 1 for a failure, and 2 for a mistake on the command line.

The status of *run* is the command's. It is 125 if no daemon could be started or Foley's files are missing, 126 if the
command cannot be executed, and 127 if it is not found.

# SEE ALSO

*foleyd*(1)
