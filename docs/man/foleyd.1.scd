foleyd(1)

# NAME

foleyd - sound daemon for games

# SYNOPSIS

*foleyd* [_option_...]

# DESCRIPTION

*foleyd* holds the sound device, and mixes the 3D sound of the games, or clients, that connect to its socket. Games that
use *libfoley*(3) play on when the daemon is restarted. The daemon stays in the foreground and logs to standard error. On
SIGTERM or SIGINT it fades out and exits.

The options can also be set in *foley.conf*(5). A setting that *foleyctl*(1) has saved overrides that file, and a flag
overrides both.

# OPTIONS

*--socket* _path_
	The socket to listen on. The default is $FOLEY_SOCKET if that is set, and otherwise $XDG_RUNTIME_DIR/foley/socket.
	If systemd passes the daemon a socket, the daemon uses that one instead.

*--output* device|null|file:_path_
	Where the mix goes: to a sound device, nowhere, or to a file. The file is a float WAV, and is valid at any moment
	while it grows. A start of the daemon overwrites it, but *foleyctl restart* goes on with it. If that changes the rate or
	the speakers, the file begins afresh, and what it held is kept as _path_.old.

*--backend* auto|pipewire|openal
	How the daemon reaches the sound device: through PipeWire's own library, or through OpenAL, which serves PulseAudio
	and bare ALSA. The default, auto, takes PipeWire as soon as that is what plays the computer's sound. It takes OpenAL
	if ALSOFT_DRIVERS is set, or if PULSE_SERVER names a server other than the user's own.

*--device* _name_
	The sound device, by the name that *foleyctl devices* shows. While that device is missing, the default one plays.
	On PipeWire this may also be the name of the sink's node, which tells two devices of one model apart.

*--clock* real|manual
	The manual clock is for tests. It starts at 0, moves only when a client asks for more sound, and uses no device.

*--voices* _n_
	How many voices, or playing sounds, are mixed at once, from 1 to 16384. The default is 128. Any further voices are
	silent until they matter more than one that is being mixed.

*--rate* _hz_
	The sample rate of the mix. The default is 48000. If it matches the games' sounds, they need no resampling.

*--block* _frames_
	How many frames the daemon mixes at a time. This is also the period that it asks of the device. The default is 256. Use 128 for low
	latency. A number below 128 is rounded up to a multiple of 4.

*--queue* _blocks_
	How many blocks the daemon mixes ahead of the device. At the default of 2, it mixes none ahead if the device can ask
	for each block, as it can through PipeWire and through OpenAL Soft 1.22 and later. After an underrun, when the device
	has run out of blocks, the queue grows by one block. It shrinks by one after each 2 s without an underrun, and each
	time the device is closed for silence. When an underrun follows a shrinking, that wait becomes four times as long, up
	to ten minutes.

*--speakers* stereo|5.1|7.1
	The speaker layout of the mix. If the device has other speakers, or only one, the sound server or ALSA adapts the
	mix to it.

*--hrtf* auto|on|off
	HRTF is 3D sound for headphones. With auto, each game chooses for its own sound. For a game that has not chosen, HRTF is
	on when the device is a pair of headphones.

*--resampler* nearest|linear|cubic|sinc|best
	How sounds are converted to another rate or pitch, listed from the cheapest to the cleanest. The default is sinc.

*--tiers* on|off
	With on, which is the default, a client that has 64 or more real voices gets the full rendering for at least its 32 loudest.
	The quieter ones share a cheaper resampler and a set of fixed directions. With off, every voice gets the full rendering.

*--volume* _volume_
	The master volume, such as 0.5, 50% or -6dB.

*--rest* _seconds_|never
	How long the mix must be silent before the daemon closes the device. The default is 3. Use never if your amplifier
	cuts off the first sound after the device opens.

*--spare* on|off
	Whether a daemon that systemd has started keeps a second process ready while a game has sound. If the daemon dies,
	that process takes over at once. The default is on.

*--exit-when-idle* _seconds_|never
	How long the daemon stays once it has no client, and no command that *foleyctl run* started is still running. The
	default is never. *foleyctl run* gives this option to a daemon that it starts.

*--group* _name_
	Lets the members of this group connect. They can play sound, but can see only their own.

*--state* _file_|none
	The file in which the daemon saves the settings that are changed with *foleyctl*(1).

*--client-memory* _size_
	The most memory that one client's sounds and voices may take. All the connections of a process share this limit, and
	so do all the processes of a user other than the daemon's own or root. The default is 1GiB.

*--total-memory* _size_
	The most memory that all clients' sounds may take together. The default is 2GiB.

*--duck* by=_name_[,client=_name_][,gain=_volume_][,attack=_seconds_][,release=_seconds_]
	While the client named in *by* sounds, lowers the client named in *client*, or all other clients if none is named.
	They go down to *gain* (25% by default) over *attack* seconds (0.05), and come back over *release* seconds (0.5).
	You may give this option up to 16 times.

*--config* _file_
	The configuration file to read instead of the usual one.

*--check*
	Reads the flags, the configuration file and the saved settings, names each mistake, and exits with 0 or 1. It
	opens no socket or device and changes no file, so it is safe to run beside a running daemon.

# RESTARTS

*foleyctl restart* and *systemctl reload foley* hand the sound over to a new daemon, with no break. The running daemon starts
the *foleyd* executable that is now on disk, with the same flags, and passes it the socket. If the new daemon is missing,
crashes, hangs or gets no sound from its device, the old one plays on, and the command fails with the cause. A sound card
that only one program can open is silent for a moment. *systemctl restart foley* always leaves a gap, so prefer *reload*.

systemd follows the new process. Under any other parent, the process that was started stays, with the name *foley-waiter*.
It passes SIGTERM and SIGINT on to the daemon, and ends with the daemon's status. Killing it kills the daemon.

# MISTAKES IN THE CONFIGURATION

A restart first runs the new executable with *--check*. If that finds a mistake, the restart fails and the sound plays on.
*systemctl restart foley* stops the daemon with no such check.

A daemon that finds a mistake when it starts exits with status 2, and systemd does not start it again.

There is one exception. If a client is already waiting on systemd's socket, systemd would start the daemon again as soon as
it exited. So the daemon stays, plays nothing, and refuses each client with a message that names the mistake.
*foleyctl status* and *systemctl status foley* show that message.

In both cases you only need to fix the file. The next client to connect then starts the sound, and a game that is already
running reconnects by itself.

# DECODER PROCESSES

Each client's sound files are decoded in a child process named *foley-decoder*, which ends when it has been idle for two
seconds. It has no environment, and a seccomp filter lets it use only the descriptors that the daemon sends it. If it
crashes, or makes no progress for four seconds, the daemon replaces it, and only the file that was the cause fails.

If the system refuses the filter, files are decoded without it. The daemon logs that, and *foleyctl status* shows it.

# THE SYSTEM'S LIMITS

The daemon raises its soft limit on file descriptors to the hard limit. Each connection, decoder process and streamed file
holds a descriptor, and so does each clip's file until it has loaded. When descriptors run short, the daemon stops reading from a
client that sends a file, until other loads have finished. It refuses to stream a file if that client already has as many
file streams as there are descriptors left for the others. It always keeps eight connections for *foleyctl*(1).

Under a limit on address space (*ulimit -v*), the daemon logs the limit, gives its threads small stacks, and has them share
one heap. A null or file output then works within 100 MB. A sound device needs more, because PulseAudio's library maps
64 MiB for each of its connections; 400 MB is enough.

A limit on file size (*ulimit -f*) also limits the sounds that a client sends as bytes inside a message. It does not
limit those that come as a descriptor, which is how *libfoley*(3) sends them.

# ENVIRONMENT

*FOLEY_DEBUG*=1
	Prints every message of the protocol, in readable form, on standard error.

*ALSOFT_CONF*
	Names a file of settings for OpenAL Soft. They override the settings that *foleyd* chooses.

*ALSOFT_DRIVERS*, *PULSE_SERVER*
	Name a driver of OpenAL Soft, or a PulseAudio server. See *--backend*.

*PIPEWIRE_REMOTE*, *PIPEWIRE_DEBUG*
	Name another PipeWire server, and turn on the log of PipeWire's library, as they do for other programs.

A daemon that is started under *foleyctl run* first undoes that command's changes to the environment, so that it does not
play into itself. It also takes Foley's own libopenal.so.1 out of *LD_PRELOAD* and *LD_LIBRARY_PATH*, and Foley's
alsa.conf out of *ALSA_CONFIG_PATH*. If the loader still gives it that library, it exits with status 2.

# FILES

$XDG_CONFIG_HOME/foley/foley.conf, $XDG_STATE_HOME/foley/state
	The configuration and the saved settings; see *foley.conf*(5). The system unit uses /etc/foley/foley.conf and
	/var/lib/foley/state.

# EXIT STATUS

The status is 0 after SIGTERM, SIGINT or *--exit-when-idle*, 1 for a failure, and 2 for a mistake in the flags or the configuration. With
*--check*, it is 1 for any mistake.

# SEE ALSO

*foleyctl*(1), *foley.conf*(5), *libfoley*(3)
