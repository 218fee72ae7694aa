import asyncio
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

PASSWORD = "made-up-mail-password"
INVOICE = """\
From: =?utf-8?q?M=C3=BCller=2C_Sam?= <sam@example.org>
To: Ada <ada@example.org>, kim@example.org
Cc: lee@example.org
Subject: =?utf-8?q?Invoice_f=C3=BCr?= =?iso-8859-1?q?_September_=A3120?=
Message-ID: <second@example.org>
References: <first@example.org>
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

The invoice for =A3120 is attached.
--inner
Content-Type: text/html

<p>The invoice for <b>&pound;120</b> is attached.</p>
--inner--
--outer
Content-Type: application/pdf
Content-Disposition: attachment; filename*=utf-8''M%C3%BCller.pdf
Content-Transfer-Encoding: base64

JVBERi0xLjc=
--outer--
"""


class Postbox:
    """What an SMTP server was given. It knows no user called nobody."""

    def __init__(self):
        self.logins, self.envelopes, self.stall, self.answer = [], [], False, "250 OK"

    def last(self):
        return message_from_bytes(self.envelopes[-1].content, policy=policy.default)

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append(login.login.decode())
        return AuthResult(success=login.password.decode() == PASSWORD, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        if self.stall:
            await asyncio.Event().wait()
        return self.answer


@pytest.fixture
def password():
    return PASSWORD


@pytest.fixture
def invoice():
    return INVOICE.replace("\n", "\r\n").encode()


@pytest.fixture
def start_smtp(tools, servers):
    """Starts aiosmtpd in this process, and points the plugin at it."""
    running = []

    def start(**options):
        postbox, port = Postbox(), servers.free_port()
        controller = Controller(
            postbox,
            "127.0.0.1",
            port,
            server_hostname="localhost",
            authenticator=postbox.authenticate,
            auth_require_tls=False,
            **options,
        )
        controller.start()
        running.append(controller)
        tools.configure(smtp_host="127.0.0.1", smtp_port=port)
        return postbox

    yield start
    for controller in running:
        controller.stop()
