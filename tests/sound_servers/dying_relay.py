"""Relays between clients and PulseAudio. While FILE exists, it dies when a client asks for the sinks.

Usage: dying_relay.py OWN_SOCKET SERVERS_SOCKET FILE
"""
import os
import select
import socket
import sys

# A request starts with two numbers, each after an "L". The first is the command, and this one is 22.
LIST_SINKS = b"L\0\0\0\x16L"

own, server, trigger = sys.argv[1:]
listener = socket.socket(socket.AF_UNIX)
listener.bind(own + ".new")
listener.listen()
os.rename(own + ".new", own)
peers = {}
while True:
    ready = select.select([listener, *peers], [], [])[0][0]
    if ready is listener:
        near, far = listener.accept()[0], socket.socket(socket.AF_UNIX)
        far.connect(server)
        peers.update({near: far, far: near})
        continue
    try:
        data = ready.recv(65536)
        if LIST_SINKS in data and os.path.exists(trigger):
            sys.exit()
        peers[ready].sendall(data)
    except OSError:
        data = b""
    if not data:
        peers[ready].close()
        del peers[peers.pop(ready)]
        ready.close()
