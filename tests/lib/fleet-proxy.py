# SPDX-License-Identifier: GPL-2.0-or-later
"""fleet-proxy.py PORT: a way to the server on that port of loopback, with faults.

It prints its own port. A request goes to /NAME/NUMBER/FAULT/, and the one of
that NUMBER among those for NAME meets the FAULT, and makes the file NAME.struck:

  before  it never arrives      half    only half of its body arrives
  after   it gets no answer     late    it arrives once there is a file NAME.go
  short   its answer is cut     login   it is answered by a proxy's own page
  pause   as late, but it gets its answer

With the first four the client then waits, until it is killed.
"""
import collections
import http.client
import http.server
import os
import pathlib
import sys
import time

seen = collections.Counter()


class Proxy(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *arguments):
        pass

    def forward(self, rest, body, size):
        server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
        server.putrequest("POST", "/" + rest)
        server.putheader("Content-Type", self.headers.get("Content-Type", ""))
        server.putheader("Content-Length", str(len(body)))
        server.endheaders(body[:size])
        if size < len(body):
            return server.close()
        reply = server.getresponse()
        return reply.status, reply.read()

    def answer(self, status, body, size):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:size])
        self.close_connection = size < len(body)

    def do_POST(self):
        _, name, number, fault, rest = self.path.split("/", 4)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen[name] += 1
        if seen[name] != int(number):
            status, reply = self.forward(rest, body, len(body))
            return self.answer(status, reply, len(reply))
        if fault in ("half", "after"):
            self.forward(rest, body, len(body) // (2 if fault == "half" else 1))
        pathlib.Path(name + ".struck").touch()
        if fault == "login":
            return self.answer(200, b"<html>Log in</html>", 19)
        if fault == "short":
            status, reply = self.forward(rest, body, len(body))
            return self.answer(status, reply, len(reply) // 2)
        while fault in ("late", "pause") and not os.path.exists(name + ".go"):
            time.sleep(0.02)
        if fault == "pause":
            status, reply = self.forward(rest, body, len(body))
            return self.answer(status, reply, len(reply))
        if fault == "late":
            self.forward(rest, body, len(body))
            pathlib.Path(name + ".done").touch()
        self.rfile.read()
        self.close_connection = True


proxy = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
print(proxy.server_address[1], flush=True)
proxy.serve_forever()
