"""Connects to a socket of the test's own run, and prints what becomes of the connection.

visitor.py visit ADDRESS SECONDS [HEX]   sends the bytes; prints "closed", or "open" after SECONDS
visitor.py crowd ADDRESS COUNT LIMIT     stays silent on COUNT connections; prints how many are open
                                         once LIMIT is reached or 4 s are over, and again at the end

An address is tcp:PORT on the loopback interface, or u_str:@NAME or u_seq:@NAME.
"""
import socket
import sys
import time


def connect(address):
    kind, name = address.split(":")
    if kind == "tcp":
        return socket.create_connection(("127.0.0.1", int(name)), timeout=20)
    kinds = {"u_str": socket.SOCK_STREAM, "u_seq": socket.SOCK_SEQPACKET}
    connection = socket.socket(socket.AF_UNIX, kinds[kind])
    connection.connect("\0" + name[1:])
    return connection


def is_open(connection):
    try:
        while connection.recv(4096):
            pass
    except (BlockingIOError, TimeoutError):
        return True
    except ConnectionError:
        pass
    return False


def visit(address, seconds, text=""):
    connection = connect(address)
    connection.settimeout(float(seconds))
    try:
        if text:
            connection.sendall(bytes.fromhex(text))
    except ConnectionError:
        pass
    print("open" if is_open(connection) else "closed")


def thin_out(connections, limit, deadline):
    while len(connections) > limit and time.monotonic() < deadline:
        time.sleep(0.05)
        connections = [each for each in connections if is_open(each)]
    return connections


def crowd(address, count, limit):
    start = time.monotonic()
    connections = [connect(address) for _ in range(int(count))]
    for each in connections:
        each.setblocking(False)
    kept = thin_out(connections, int(limit), start + 4)
    print(len(kept), len(thin_out(kept, 0, start + 20)))


{"visit": visit, "crowd": crowd}[sys.argv[1]](*sys.argv[2:])
