"""WebSockets by Python's websockets. The path chooses what it does. Usage: sockets.py PORT TLS_PORT CERT KEY"""

import asyncio
import collections
import http
import json
import ssl
import sys

import websockets

counts = collections.Counter()
held = set()


async def answer_http(path, headers):
    if path == "/counts":
        return http.HTTPStatus.OK, [], json.dumps(counts).encode()
    if path == "/login":
        return http.HTTPStatus.OK, [("Set-Cookie", "session=s3"), ("Content-Type", "text/html")], b"ok"
    if path == "/private" and headers.get("Cookie") != "session=s3":
        return http.HTTPStatus.FORBIDDEN, [], b"who?"
    return None


async def reply(socket, message):
    path = socket.path
    if path == "/chatty":
        for number in range(3):
            await socket.send(json.dumps({"type": "tick", "n": number}))
        await asyncio.sleep(0.05)
        await socket.send(iter(['{"type": "re', 'ply", "to": ', message, "}"]))
    elif path == "/slow":
        await asyncio.sleep(float(message))
        await socket.send("done " + message)
    elif path == "/quit":
        await socket.close(1011, "out of memory")
    elif path == "/huge":
        await socket.send("x" * (17 << 20))
    elif path == "/heartbeat":
        await (await socket.ping())
        await socket.send("2")
        await socket.send("heard " + await socket.recv())
    elif path != "/silent":
        await socket.send(message)


async def serve(socket):
    counts["opened"] += 1
    if socket.path == "/greeting":
        await socket.send('{"type": "welcome", "sid": "k7"}')
        await socket.send('{"type": "news"}')
    elif socket.path == "/drop":
        socket.transport.close()
    elif socket.path == "/brief":
        asyncio.get_running_loop().call_later(1, socket.transport.close)
    elif socket.path == "/few" and len(held) >= 20:
        await socket.close(1013, "too many")
        return
    held.add(socket)
    try:
        async for message in socket:
            counts["messages"] += 1
            await reply(socket, message)
        counts["closed"] += 1
    except websockets.ConnectionClosed:
        counts["broken"] += 1
    finally:
        held.discard(socket)


async def main():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(sys.argv[3], sys.argv[4])
    for port, context in (sys.argv[2], tls), (sys.argv[1], None):
        await websockets.serve(serve, "127.0.0.1", int(port), ssl=context, process_request=answer_http, max_size=None)
    await asyncio.Future()


asyncio.run(main())
