foley.conf(5)

# NAME

foley.conf - configuration of foleyd

# DESCRIPTION

The file is optional. It is $XDG_CONFIG_HOME/foley/foley.conf, which is usually ~/.config/foley/foley.conf, or
/etc/foley/foley.conf for the system unit. It is read at start; *foleyctl restart* reads it again.

Each line is _key_ = _value_, with a key for each flag of *foleyd*(1). Lines that start with # or ; are comments.
Line endings, a byte order mark, spaces and letter case make no difference, except within names and paths. Where a value
is on or off, yes and no, true and false, and 1 and 0 will do too.

The daemon does not start with a mistake in this file. *foleyd --check* names each one with its line.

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
beat them. *foleyctl volumes* lists the saved volumes, and *foleyctl forget* removes one. To go back to this file's
values altogether, remove the state file and restart.

The state file starts with its format's version, which is 1, and is replaced atomically. If a line of it is bad, the
daemon uses the other lines, and names the bad one in its log. *foleyctl restart* names it too, and refuses. Mend the
line, or change any setting: the daemon then writes a new file, and keeps the old one as state.damaged-1.

# SEE ALSO

*foleyd*(1), *foleyctl*(1)
