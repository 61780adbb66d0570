"""The sending call of each mail service, simulated from its API reference."""

import base64
import email
import email.policy
import json
from urllib.parse import parse_qs

from tests.support.remote import Remote

KEY = "hush-key-123"


class MailService(Remote):
    """`taken` holds each accepted message as `(sender, recipients, subject, text)`."""

    def __init__(self):
        super().__init__()
        self.taken = []
        self.replies = {
            "/emails": self._route(_resend),
            "/email": self._route(_postmark),
            "/v3/smtp/email": self._route(_brevo),
            "/v3/example.com/messages": self._route(_mailgun),
        }

    def _route(self, service):
        def answer(socket):
            headers = {name.lower(): value for name, value in self.headers[-1].items()}
            is_known, status, reply, message = service(headers, self.requests[-1][3])
            if is_known:
                self.taken.append(message)
            else:  # as a careless service might, it repeats what it was given
                status, reply = 401, {"message": f"Not authorized: {headers}"}
            body = json.dumps(reply).encode()
            socket.write(b"HTTP/1.0 %d -\r\nContent-Type: application/json\r\n\r\n" % status + body)

        return answer


def _resend(headers, body):
    sent = json.loads(body)
    message = (sent["from"], sent["to"], sent["subject"], sent["text"])
    return headers["authorization"] == f"Bearer {KEY}", 200, {"id": "49a3999c"}, message


def _postmark(headers, body):
    sent = json.loads(body)
    message = (sent["From"], sent["To"].split(", "), sent["Subject"], sent["TextBody"])
    reply = {"To": sent["To"], "MessageID": "0a129aee", "ErrorCode": 0, "Message": "OK"}
    return headers["x-postmark-server-token"] == KEY, 200, reply, message


def _brevo(headers, body):
    sent = json.loads(body)
    to = [each["email"] for each in sent["to"]]
    message = (sent["sender"]["email"], to, sent["subject"], sent["textContent"])
    return headers["api-key"] == KEY, 201, {"messageId": "<1@relay.example>"}, message


def _mailgun(headers, body):
    if headers["content-type"].startswith("multipart/"):
        head = f"Content-Type: {headers['content-type']}\r\n\r\n".encode()
        sent = {}
        for part in email.message_from_bytes(head + body, policy=email.policy.HTTP).iter_parts():
            name = part.get_param("name", header="content-disposition")
            sent.setdefault(name, []).append(part.get_payload(decode=True).decode())
    else:
        sent = parse_qs(body.decode())
    message = (sent["from"][0], sent["to"], sent["subject"][0], sent["text"][0])
    is_known = base64.b64decode(headers["authorization"][6:]).decode() == f"api:{KEY}"
    return is_known, 200, {"id": "<1@example.com>", "message": "Queued. Thank you."}, message
