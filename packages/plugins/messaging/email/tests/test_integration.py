import base64
import getpass
import grp
import logging
import os
import pwd
import ssl
import uuid
from datetime import UTC, datetime

import pytest
from imapclient import IMAPClient

from pegboard import NotConfigured, NotFound, UpstreamError

pytestmark = pytest.mark.integration
LUNCH = {"to": ["sam@example.org"], "subject": "Lunch", "text": "Is Friday good for you?"}
DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
{tls}
disable_plaintext_auth = no
auth_failure_delay = 0
mail_location = maildir:{folder}/%u
passdb {{
  driver = static
  args = password=made-up-mail-password
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/%u
}}
namespace inbox {{
  inbox = yes
  mailbox "Entwürfe" {{
    auto = create
    special_use = \\Drafts
  }}
  mailbox Sent {{
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


@pytest.fixture(scope="module")
def certificate(servers):
    """A self-signed certificate for 127.0.0.1, with its key beside it."""
    path = servers.folder() / "server.crt"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    servers.run(["openssl", *request.split(), "-out", path, "-keyout", path.with_suffix(".key")])
    return path


def start_dovecot(servers, tls, tls_port=0):
    user = "nobody" if os.geteuid() == 0 else getpass.getuser()
    group = grp.getgrgid(pwd.getpwnam(user).pw_gid).gr_name
    folder, port = servers.folder(user), servers.free_port()
    values = {"user": user, "group": group, "tls": tls, "port": port, "tls_port": tls_port}
    (folder / "dovecot.conf").write_text(DOVECOT.format(folder=folder, **values), encoding="utf-8")
    servers.start(["dovecot", "-F", "-c", folder / "dovecot.conf"], port)
    return port


@pytest.fixture(scope="module")
def ports(servers, certificate):
    tls = f"ssl_cert = <{certificate}\nssl_key = <{certificate.with_suffix('.key')}"
    tls_port = servers.free_port()
    return {"starttls": start_dovecot(servers, tls, tls_port), "tls": tls_port}


@pytest.fixture
def server_tls(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    return context


@pytest.fixture(autouse=True)
def mailbox(tools, ports, certificate, password):
    """Another client on the plugin's account, which starts empty."""
    username = uuid.uuid4().hex
    tools.configure(address="ada@example.org", username=username, password=password)
    tools.configure(imap_host="127.0.0.1", imap_port=ports["starttls"])
    tools.configure(trusted_certificate=certificate.read_text())
    with IMAPClient("127.0.0.1", ports["starttls"], ssl=False) as client:
        client.login(username, password)
        yield client


def only_id(tools, **filters):
    [found] = tools.ok("email_search", **filters)["items"]
    return found["id"]


def subjects(tools, **filters):
    return [item["subject"] for item in tools.ok("email_search", **filters)["items"]]


def test_mail_reads_correctly_and_stays_unread(tools, mailbox, invoice):
    mailbox.append("INBOX", invoice)

    data = tools.ok("email_read", id=only_id(tools))
    saved = tools.ok("email_save_attachment", id=data["id"], number=1)

    assert (data["subject"], data["sender"]["name"]) == (
        "Invoice für September £120",
        "Müller, Sam",
    )
    assert data["text"] == "The invoice for £120 is attached."
    assert (tools.root / saved["path"]).read_bytes() == b"%PDF-1.7"
    assert mailbox.folder_status("INBOX", ["UNSEEN"]) == {b"UNSEEN": 1}


def test_html_only_mail_in_a_folder_with_a_foreign_name(tools, mailbox):
    html = '<style>p {}</style><p>Привет</p><p><a href="https://example.org/t">Билет</a></p>'
    source = f"Content-Type: text/html; charset=windows-1251\r\n\r\n{html}".encode("cp1251")
    mailbox.create_folder("Trips.東京 & Łódź")
    mailbox.append("Trips.東京 & Łódź", source)

    data = tools.ok("email_read", id=only_id(tools, folder="東京 & łódź"))

    assert data["text"] == "Привет\n\nБилет (https://example.org/t)"
    folders = tools.ok("email_folders")["items"]
    assert [(folder["name"], folder["role"], folder["unread"]) for folder in folders] == [
        ("INBOX", "inbox", 0),
        ("Entwürfe", "drafts", 0),
        ("Sent", "sent", 0),
        ("Trips.東京 & Łódź", None, 1),
    ]


def test_search_filters(tools, mailbox, invoice):
    assert subjects(tools) == []
    mailbox.append(
        "INBOX", b"Subject: Old\r\n\r\nA bill", [r"\Seen"], datetime(2020, 1, 5, tzinfo=UTC)
    )
    mailbox.append("INBOX", invoice, [], datetime(2021, 1, 5, tzinfo=UTC))
    new = "Invoice für September £120"

    assert subjects(tools) == [new, "Old"]
    assert subjects(tools, limit=1, cursor=tools.ok("email_search", limit=1)["next_cursor"]) == [
        "Old"
    ]
    assert subjects(tools, sender="Müller", subject="für September", to="kim") == [new]
    assert subjects(tools, query="attached £120") == subjects(tools, unread=True) == [new]
    assert subjects(tools, since="2020-01-01", before="2020-06-01") == ["Old"]
    assert subjects(tools, query="bill £120") == []


@pytest.mark.parametrize(
    "text",
    ['x"\r\nA1 CREATE Made\r\n', "é\r\nA1 CREATE Made", "{9}", "a)", "*", "\\", '" OR ALL "'],
)
def test_search_text_is_only_ever_text(tools, mailbox, text):
    mailbox.append("INBOX", b"Subject: Other\r\n\r\n")
    mailbox.append("INBOX", f"Subject: {' '.join(text.split())}\r\n\r\n".encode())

    assert subjects(tools, subject=text) == subjects(tools, query=text) == [" ".join(text.split())]
    tools.fails("email_search", NotFound, folder=f"INBOX{text}")
    assert not mailbox.folder_exists("Made")


def test_a_reply_keeps_its_thread_and_is_filed(tools, mailbox, invoice, start_smtp, server_tls):
    postbox = start_smtp(tls_context=server_tls, require_starttls=True)
    mailbox.append("INBOX", invoice)

    data = tools.ok("email_reply", id=only_id(tools), text="Paid.", reply_all=True)

    assert postbox.envelopes[0].rcpt_tos == [
        "sam@example.org",
        "kim@example.org",
        "lee@example.org",
    ]
    assert postbox.last()["In-Reply-To"] == "<second@example.org>"
    assert postbox.last()["References"] == "<first@example.org> <second@example.org>"
    assert subjects(tools, folder="sent") == [data["subject"]] == ["Re: Invoice für September £120"]


def test_a_draft(tools, mailbox):
    assert tools.ok("email_draft", **LUNCH)["folder"] == "Entwürfe"
    assert tools.ok("email_read", id=only_id(tools, folder="drafts"))["text"] == LUNCH["text"]
    mailbox.select_folder("Entwürfe")
    assert mailbox.search("DRAFT") == [1]


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_imap_verifies_the_server(tools, ports, security):
    tools.configure(imap_port=ports[security], imap_security=security)
    assert subjects(tools) == []

    tools.configure(imap_host="localhost")
    tools.fails("email_search", UpstreamError, "Hostname mismatch")
    tools.configure(imap_host="127.0.0.1", trusted_certificate=None)
    tools.fails("email_search", UpstreamError, "CERTIFICATE_VERIFY_FAILED")


@pytest.mark.parametrize(
    ("security", "option"), [("tls", "ssl_context"), ("starttls", "tls_context")]
)
def test_smtp_verifies_the_server(tools, start_smtp, server_tls, security, option):
    postbox = start_smtp(**{option: server_tls})
    tools.configure(smtp_security=security)
    tools.ok("email_send", **LUNCH)

    tools.configure(smtp_host="localhost")
    tools.fails("email_send", UpstreamError, "Hostname mismatch", **LUNCH)
    tools.configure(smtp_host="127.0.0.1", trusted_certificate=None)
    tools.fails("email_send", UpstreamError, "CERTIFICATE_VERIFY_FAILED", **LUNCH)
    assert len(postbox.logins) == len(postbox.envelopes) == 1


def test_the_password_goes_in_the_clear_only_if_configured(tools, servers, start_smtp):
    postbox = start_smtp()
    tools.configure(imap_port=start_dovecot(servers, "ssl = no"))

    tools.fails("email_search", UpstreamError, "password was not sent")
    tools.fails("email_send", UpstreamError, "password was not sent", **LUNCH)
    assert postbox.logins == []

    tools.configure(imap_security="none", smtp_security="none")
    tools.ok("email_send", **LUNCH)
    assert subjects(tools, folder="sent") == ["Lunch"]


@pytest.mark.parametrize("wrong", ["a-wrong-password", "é-wrong-password"])
def test_a_wrong_password_is_explained_and_never_logged(tools, caplog, wrong):
    caplog.set_level(logging.DEBUG)
    tools.configure(username="ada", password=wrong)
    tools.fails("email_search", NotConfigured, "pegboard login email")
    assert "AUTHENTICATIONFAILED" in caplog.text
    assert "wrong-password" not in caplog.text
    assert base64.b64encode(f"\0ada\0{wrong}".encode()).decode() not in caplog.text
