foleyd(1)

# NAME

foleyd - sound daemon for games

# SYNOPSIS

*foleyd* [_option_...]

# DESCRIPTION

*foleyd* holds the sound device and mixes the 3D sound of the games that connect to its socket. Games that use
*libfoley*(3) play on when it is restarted. It stays in the foreground and logs to standard error. On SIGTERM or
SIGINT it fades out and exits.

Flags beat saved settings, which beat *foley.conf*(5).

# OPTIONS

*--socket* _path_
	Where to listen. The default is $FOLEY_SOCKET, else $XDG_RUNTIME_DIR/foley/socket. A socket passed by systemd
	comes before all of these.

*--output* device|null|file:_path_
	Where the mix goes. A file is a float WAV that can be read at any moment. Each start of the daemon begins it
	anew.

*--device* _name_
	The sound device, as *foleyctl devices* names it. While it is missing, the default device plays.

*--clock* real|manual
	A manual clock starts at 0 and moves only when a client asks. It is for tests, and uses no device.

*--voices* _n_
	Voices heard at once, 1 to 16384. The default is 128.

*--rate* _hz_
	The rate of the mix. The default is 48000. Matching it to the games' sounds saves resampling.

*--block* _frames_
	Frames mixed at a time, and the device's period. The default is 256; 128 is the low-latency setting.

*--queue* _blocks_
	Blocks mixed ahead of the device. The default is 3. Each underrun adds one, and each rest takes one back.

*--speakers* stereo|5.1|7.1
	The layout of the mix. The sound server or ALSA folds it to a device that has other speakers, or only one.

*--hrtf* auto|on|off
	3D sound for headphones. With auto, the games' latest wish holds, and without one it is on for a device that
	OpenAL takes for headphones.

*--resampler* nearest|linear|cubic|sinc|best
	From cheapest to cleanest. The default is sinc.

*--volume* _volume_
	The master volume, such as 0.5, 50% or -6dB.

*--rest* _seconds_|never
	Silence before the device is closed. The default is 3. Use never with an amplifier that swallows the first
	sound.

*--group* _name_
	A group whose members may connect. They can play, and see only themselves.

*--state* _file_|none
	Where settings changed with *foleyctl*(1) are saved.

*--client-memory* _size_
	The most that one client's sounds may take. The default is 1GiB.

*--total-memory* _size_
	The same for all clients together. The default is 2GiB.

*--duck* by=_name_[,client=_name_][,gain=_volume_][,attack=_seconds_][,release=_seconds_]
	Lowers one client, or all others, while the client named by _by_ sounds. The defaults are 25%, 0.05 and 0.5.
	It may be given 16 times.

*--config* _file_
	The configuration file.

*--check*
	Reads the flags, the configuration file and the saved settings, names each mistake, and exits with 0 or 1. It
	opens no socket or device and changes no file, so it is safe beside a running daemon.

# MISTAKES IN THE CONFIGURATION

*foleyctl restart* and *systemctl reload foley* first run the executable that is now on disk with *--check* and the
running daemon's flags. If that finds a mistake, they fail and the sound plays on. *systemctl restart foley* stops the
daemon without asking, so prefer *reload*.

A daemon that starts with a mistake exits with status 2, and systemd does not try again. If a client is waiting on
systemd's socket, exiting would only have it started again. It then stays, plays nothing, and turns each client away
with the mistake, which *foleyctl status* and *systemctl status foley* show. In both cases, mend the file: the next
client to connect starts the sound, and a running game does that by itself.

# THE SYSTEM'S LIMITS

The daemon raises its soft limit on descriptors to the hard one. Each connection and each file stream holds a
descriptor, and so does each clip until it has loaded. When they run short, a client that sends a file is not read
until other loads have made room. A file stream is refused if its client has as many as are left for others. Eight
connections are always kept for *foleyctl*(1).

Under a limit on address space (*ulimit -v*), the daemon logs the limit, and its threads take small stacks and share
one heap. A null or file output then works in 100 MB. PulseAudio's library maps 64 MiB for each of its connections, so
a device needs more; 400 MB is enough.

# ENVIRONMENT

*FOLEY_DEBUG*=1
	Prints every message, decoded, on standard error.

*ALSOFT_CONF*
	OpenAL Soft's settings, which override those that *foleyd* chooses.

# FILES

$XDG_CONFIG_HOME/foley/foley.conf, $XDG_STATE_HOME/foley/state
	See *foley.conf*(5). The system unit uses /etc/foley/foley.conf and /var/lib/foley/state.

# EXIT STATUS

0 after a signal, 1 for a failure, 2 for a mistake in the flags or the configuration. With *--check*, 1 for any
mistake.

# SEE ALSO

*foleyctl*(1), *foley.conf*(5), *libfoley*(3)
