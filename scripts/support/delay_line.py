"""The slow cables of scripts/hosts, for which the kernel needs no netem.

Makes the TAP devices hostN and portN, prints a line, and then carries frames between each two until it is
killed. Only those that leave a host are held back, so a packet from host to host is delayed once.
"""

import argparse
import contextlib
import fcntl
import os
import select
import struct
import time
from collections import deque

TUNSETIFF = 0x400454CA
IFF_TAP = 0x0002
IFF_NO_PI = 0x1000
LONGEST_FRAME = 65536


def open_tap(name: str) -> int:
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TAP | IFF_NO_PI))
    return tap


def deliver(tap: int, frame: bytes) -> None:
    """A device that is down loses the frame."""
    with contextlib.suppress(OSError):
        os.write(tap, frame)


def carry(port_of: dict[int, int], seconds: float) -> None:
    host_of = {port: host for host, port in port_of.items()}
    held: deque[tuple[float, int, bytes]] = deque()
    while True:
        patience = max(0.0, held[0][0] - time.monotonic()) if held else None
        for tap in select.select([*port_of, *host_of], [], [], patience)[0]:
            frame = os.read(tap, LONGEST_FRAME)
            if tap in port_of:
                held.append((time.monotonic() + seconds, port_of[tap], frame))
            else:
                deliver(host_of[tap], frame)
        while held and held[0][0] <= time.monotonic():
            deliver(*held.popleft()[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", type=int)
    parser.add_argument("milliseconds", type=float)
    options = parser.parse_args()
    port_of = {open_tap(f"host{n}"): open_tap(f"port{n}") for n in range(1, options.hosts + 1)}
    print("ready", flush=True)
    carry(port_of, options.milliseconds / 1000)


if __name__ == "__main__":
    main()
