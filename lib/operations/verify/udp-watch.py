"""Prints the sender and the port of each probe that reaches this host, until someone connects to the port that it names.

A raw socket gets a copy of every datagram that the firewall lets in, so it takes no port from a service.
"""

import select
import socket
import sys
import time

payload, seconds = sys.argv[1].encode(), float(sys.argv[2])
raw = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_UDP)
raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
stop = socket.socket()
stop.bind(("127.0.0.1", 0))
stop.listen(1)
print("ready", stop.getsockname()[1], flush=True)

deadline = time.monotonic() + seconds
ending = False
while time.monotonic() < deadline:
    readable = select.select([raw, stop], [], [], 1)[0]
    if stop in readable and not ending:
        # A busy host may still have probes in the queue.
        ending, deadline = True, time.monotonic() + 2
    if raw in readable:
        packet, (sender, _) = raw.recvfrom(2048)
        datagram = packet[(packet[0] & 15) * 4 :]
        if datagram[8:] == payload:
            print(sender, int.from_bytes(datagram[2:4], "big"))
    elif ending:
        break
if not ending:
    sys.exit("nobody ended the watch in %d s" % seconds)
