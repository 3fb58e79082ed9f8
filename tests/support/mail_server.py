"""An SMTP server on loopback. It keeps what it accepts, and answers each recipient with the next of `refusals`."""

import email
import email.policy
import socketserver
import threading


class MailServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.messages, self.refusals = self.server_address[1], [], []
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    def say(self, code):
        self.wfile.write(b"%d .\r\n" % code)

    def handle(self):
        self.say(220)
        for line in self.rfile:
            match line[:4].upper():
                case b"RCPT" if self.server.refusals:
                    self.say(self.server.refusals.pop(0))
                case b"DATA":
                    self.say(354)
                    data = b"".join(iter(self.rfile.readline, b".\r\n"))
                    self.server.messages.append(email.message_from_bytes(data, policy=email.policy.default))
                    self.say(250)
                case b"QUIT":
                    return self.say(221)
                case _:
                    self.say(250)
        return None
