foley.conf(5)

# NAME

foley.conf - configuration of foleyd

# DESCRIPTION

The file is optional. It is $XDG_CONFIG_HOME/foley/foley.conf, which is usually ~/.config/foley/foley.conf, or
/etc/foley/foley.conf for the system unit. It is read at start; *foleyctl restart* reads it again.

Each line is _key_ = _value_, with a key for each flag of *foleyd*(1). Lines that start with # or ; are comments.
Line endings, a byte order mark, spaces and letter case make no difference, except within names and paths. A mistake
stops the daemon, and is named with its line.

# EXAMPLE

```
voices = 256
speakers = 5.1
rest = never
# A chat tool lowers everything else.
duck = by=chat, gain=-12dB
```

# SAVED SETTINGS

The master volume, volume and mute by client name, the device and HRTF can be changed with *foleyctl*(1). The daemon
saves them in $XDG_STATE_HOME/foley/state, which is usually ~/.local/state/foley/state. They beat this file, and flags
beat them. To go back to this file's values, remove the state file and restart.

The state file starts with its format's version, which is 1, and is replaced atomically. One that is damaged is set
aside under another name, with a warning in the log.

# SEE ALSO

*foleyd*(1), *foleyctl*(1)
