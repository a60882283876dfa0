foley.conf(5)

# NAME

foley.conf - configuration of foleyd

# DESCRIPTION

This file sets the options of *foleyd*(1), and is optional. Its path is $XDG_CONFIG_HOME/foley/foley.conf, which is
usually ~/.config/foley/foley.conf. The system unit uses /etc/foley/foley.conf. The daemon reads the file when it starts,
so run *foleyctl restart* after a change.

Each line is _key_ = _value_, where the key is the name of one of the daemon's flags without its dashes in front. A line
that starts with # or ; is a comment. Line endings, a byte order mark, spaces and letter case make no difference, except
within names and paths. In place of on and off, you may write yes and no, true and false, or 1 and 0.

The daemon does not start if this file has a mistake. *foleyd --check* names each mistake with its line.

# EXAMPLE

```
voices = 256
speakers = 5.1
backend = pipewire
rest = never
# While the client named chat sounds, lower everything else.
duck = by=chat, gain=-12dB
```

# SAVED SETTINGS

With *foleyctl*(1) you can change the master volume, each client's volume and mute, the device and HRTF while the daemon
runs. The daemon saves these settings in the state file, $XDG_STATE_HOME/foley/state, which is usually
~/.local/state/foley/state. A saved setting overrides foley.conf, and a flag on the command line overrides both.

*foleyctl volumes* lists the saved volumes, and *foleyctl forget* removes one. To go back to the values of foley.conf
altogether, remove the state file and restart the daemon.

The state file starts with the version of its format, which is 1. The daemon replaces the file atomically. If one of its
lines is bad, the daemon uses the other lines, and names the bad one in its log. *foleyctl restart* names it too, and
refuses to restart. You can either fix the line, or change any setting. In the second case the daemon writes a new file,
and keeps the old one as state.damaged-1.

# SEE ALSO

*foleyd*(1), *foleyctl*(1)
