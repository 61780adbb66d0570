"""A real SMTP server on loopback."""

import email
import email.policy

from aiosmtpd.controller import Controller


class Mailbox:
    def __init__(self, port, **options):
        self.messages = []
        self._controller = Controller(self, "127.0.0.1", port, ready_timeout=30, **options)

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"
