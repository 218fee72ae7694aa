"""These need no server program: IMAP is a stand-in, and SMTP runs in this process."""

from base64 import b64encode
from datetime import UTC, datetime
from email import message_from_bytes, policy
from unittest.mock import create_autospec

import imapclient
import pytest

from pegboard import (
    ApprovalRequired,
    Context,
    InvalidArguments,
    NotConfigured,
    NotFound,
    OutcomeUnknown,
    OutputTooLarge,
    Plugin,
    UpstreamError,
)
from pegboard_email import smtp
from pegboard_email.account import Config, smtp_server

ID = "INBOX:1700000000:42"
LUNCH = {"to": ["sam@example.org"], "subject": "Lunch", "text": "Is Friday good for you?"}


@pytest.fixture
def mail(invoice):
    """The inbox, by UID."""
    return {42: invoice}


@pytest.fixture(autouse=True)
def imap(tools, monkeypatch, mail, password):
    def fetch(uids, items):
        body = items[-1].replace(".PEEK", "").encode()
        row = {b"FLAGS": (), b"INTERNALDATE": datetime(2026, 9, 3, 12, tzinfo=UTC)}
        return {uid: row | {body: mail[uid]} for uid in uids if uid in mail}

    def search(criteria, charset=None):
        return [] if "LARGER" in criteria or "Message-ID" in criteria else list(mail)

    connect = create_autospec(imapclient.IMAPClient)
    monkeypatch.setattr(imapclient, "IMAPClient", connect)
    client = connect.return_value
    client.__enter__.return_value = client
    client.list_folders.return_value = [
        ((rb"\Noselect",), b"/", "[Gmail]"),
        ((rb"\Sent",), b"/", "[Gmail]/Sent Mail"),
        ((), b"/", "Drafts"),
        ((), b"/", "INBOX"),
    ]
    client.folder_status.return_value = {b"MESSAGES": 12, b"UNSEEN": 1}
    client.select_folder.return_value = {b"UIDVALIDITY": 1700000000}
    client.fetch.side_effect, client.search.side_effect = fetch, search
    tools.configure(address="ada@example.org", password=password, imap_host="127.0.0.1")
    return client


@pytest.fixture
def postbox(tools, start_smtp):
    tools.configure(smtp_security="none")
    return start_smtp()


@pytest.mark.parametrize(
    ("address", "domain"), [("ada@GMail.com", "gmail.com"), ("ada@icloud.com", "mail.me.com")]
)
def test_the_usual_providers_are_found_from_the_address(tools, address, domain):
    tools.configure(address=address, imap_host=None)

    tools.ok("email_folders")

    connection = imapclient.IMAPClient.call_args
    assert (connection.args, connection.kwargs["ssl"]) == ((f"imap.{domain}", 993), True)
    server = smtp_server(Config(address=address, password="unused"))
    assert (server.host, server.port, server.security) == (f"smtp.{domain}", 587, "starttls")


def test_other_servers_are_not_guessed(tools):
    tools.configure(imap_host=None)
    tools.fails("email_folders", NotConfigured, "imap_host")
    tools.fails("email_send", NotConfigured, "smtp_host", **LUNCH)


def test_folders(tools):
    first, sent, drafts = tools.ok("email_folders", limit=10)["items"]
    assert first == {"name": "INBOX", "role": "inbox", "messages": 12, "unread": 1}
    assert (sent["role"], drafts["role"]) == ("sent", "drafts")
    assert tools.ok("email_folders", cursor="2")["items"] == [drafts]


def test_search(tools, imap):
    [found] = tools.ok("email_search", query="invoice", unread=True)["items"]

    imap.select_folder.assert_called_once_with("INBOX", readonly=True)
    imap.search.assert_called_once_with('UNDELETED TEXT "invoice" UNSEEN')
    assert found == {
        "id": ID,
        "received": "2026-09-03T12:00:00Z",
        "sender": {"name": "Müller, Sam", "address": "sam@example.org"},
        "to": [
            {"name": "Ada", "address": "ada@example.org"},
            {"name": None, "address": "kim@example.org"},
        ],
        "subject": "Invoice für September £120",
        "unread": True,
    }


def test_search_text_is_always_quoted(tools, imap):
    tools.ok("email_search", query="{9}", subject='a"\\\r\nB LOGOUT', since="2026-09-01")
    criteria = r'UNDELETED SUBJECT "a\"\\ B LOGOUT" SINCE 01-Sep-2026 TEXT "{9}"'
    imap.search.assert_called_once_with(criteria)


def test_new_and_malformed_mail_do_not_disturb_the_pages(tools, mail):
    mail |= {40: b"", 41: b'From: "\r\nTo: a@[\r\nContent-Type: a/b; name*\r\n\r\n'}
    first = tools.ok("email_search", limit=2)
    mail[43] = b"Subject: New\r\n\r\n"
    second = tools.ok("email_search", limit=2, cursor=first["next_cursor"])

    assert [row["id"][-2:] for row in first["items"] + second["items"]] == ["42", "41", "40"]
    assert second["next_cursor"] is None


def test_read(tools):
    data = tools.ok("email_read", id=ID)
    assert (data["text"], data["next_cursor"]) == ("The invoice for £120 is attached.", None)
    assert data["attachments"] == [
        {"number": 1, "name": "Müller.pdf", "type": "application/pdf", "size_bytes": 8}
    ]


def multipart(kind, *parts):
    body = "".join(f"--b\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary=b\n\n{body}--b--\n".encode()


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (multipart("alternative", "\n ", "Content-Type: text/html\n\n<p>Hi</p>"), "Hi"),
        (
            multipart("mixed", "\nAbove", "Content-Type: image/png\n\n.", "\nBelow"),
            "Above\n\nBelow",
        ),
        (multipart("mixed", "\nSee this", "Content-Type: message/rfc822\n\n\nInner"), "See this"),
        ("Subject: No charset\n\nŁódź".encode(), "Łódź"),
        (b"Content-Type: multipart/mixed; boundary=lost\n\nStill here", "Still here"),
        (b"Content-Type: text/html\n\n<meta charset=windows-1251>\xc4\xe0", "Да"),
    ],
)
def test_the_body_is_found(tools, mail, source, text):
    mail[42] = source
    assert tools.ok("email_read", id=ID)["text"] == text


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("windows-874", "cp874", "สวัสดี"),
        ('"ISO-8859-8-I"', "iso8859-8", "שלום"),
        ("iso-8859-1", "cp1252", "“€5”"),
        ("gb2312", "gbk", "镕"),
        ("iso-2022-jp", "iso2022-jp", "東京"),
        ("x-made-up", "utf-8", "Łódź"),
        ("idna", "utf-8", "Łódź"),
    ],
)
def test_charsets_are_read_as_senders_mean_them(tools, mail, label, codec, text):
    mail[42] = f"Content-Type: text/plain;\n charset={label}\n\n{text}".encode(codec)
    assert tools.ok("email_read", id=ID)["text"] == text


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [("windows-874", "cp874", "สวัสดี"), ("gb2312", "gbk", "镕"), ("x-made-up", "utf-8", "Łódź")],
)
def test_a_subjects_charset_is_read_likewise(tools, mail, label, codec, text):
    mail[42] = b"Subject: =?%s?B?%s?=\n\nHi" % (label.encode(), b64encode(text.encode(codec)))
    assert tools.ok("email_search")["items"][0]["subject"] == text


def test_a_long_body_is_paged(tools, mail):
    text = " ".join(map(str, range(4000)))
    mail[42] = f"\n{text}".encode()
    first = tools.ok("email_read", id=ID)
    assert (
        first["text"] + tools.ok("email_read", id=ID, cursor=first["next_cursor"])["text"] == text
    )


@pytest.mark.parametrize("id", ["INBOX:1700000000:7", "INBOX:1600000000:42", "Gone:1700000000:42"])
def test_a_stale_id_never_reads_another_message(tools, id):
    tools.fails("email_read", NotFound, "Search for it again", id=id)


def test_what_cannot_be_read(tools, imap):
    tools.fails("email_read", InvalidArguments, "email_search", id="42")
    imap.search.side_effect = [[42]]
    tools.fails("email_read", OutputTooLarge, "60 MB", id=ID)


def test_after_reading_mail_a_new_host_needs_approval(tools):
    web = Plugin("reader", network=["*"])

    @web.tool
    async def reader_fetch(ctx: Context, url: str) -> str:
        """Fetch a page."""
        return (await ctx.http.get(url)).text

    def fetch(url):
        return tools.run(tools.board.call("reader_fetch", {"url": url}, approve=lambda _: None))

    tools.use(web)
    route = tools.http.get().respond(text="A page")
    assert fetch("https://example.org/").success

    tools.ok("email_read", id=ID)

    assert isinstance(fetch("https://example.net/?q=invoice").error, ApprovalRequired)
    assert route.call_count == 1


def test_save_attachment_never_replaces_a_file(tools):
    saved = [tools.ok("email_save_attachment", id=ID, number=1) for _ in range(2)]
    assert [(tools.root / item["path"]).name for item in saved] == ["Müller.pdf", "Müller-2.pdf"]
    assert (tools.root / "attachments/Müller.pdf").read_bytes() == b"%PDF-1.7"
    tools.fails("email_save_attachment", NotFound, "it has 1", id=ID, number=2)


@pytest.mark.parametrize(
    ("given", "saved"),
    [
        ("..%2F..%2Fout.txt", "out.txt"),
        ("%2Fsomewhere%2Fout.txt", "out.txt"),
        ("C%3A..%5C..%5Cout.txt", "out.txt"),
        ("..", "attachment-1"),
        (".profile", "profile"),
        ("NUL.txt", "_NUL.txt"),
        ("a%00%E2%80%AEb.txt", "a__b.txt"),
        ("a" * 300 + ".txt", "a" * 50 + ".txt"),
    ],
)
def test_an_attachments_name_cannot_escape_the_folder(tools, mail, given, saved):
    mail[42] = f"Content-Disposition: attachment; filename*=utf-8''{given}\n\nHi".encode()
    tools.ok("email_save_attachment", id=ID, number=1)
    written = [path for path in tools.root.parent.rglob("*") if path.is_file()]
    assert written == [tools.root / "attachments" / saved]


def test_draft(tools, imap):
    data = tools.ok("email_draft", **LUNCH)

    folder, source, flags = imap.append.call_args.args
    assert data == {"folder": "Drafts", "recipients": ["sam@example.org"], "subject": "Lunch"}
    assert (folder, flags) == ("Drafts", [r"\Draft", r"\Seen"])
    assert message_from_bytes(source).get_payload() == "Is Friday good for you?\r\n"

    imap.append.side_effect = TimeoutError("timed out")
    tools.fails("email_draft", OutcomeUnknown, "Look in Drafts", **LUNCH)


def test_send(tools, imap, postbox):
    data = tools.ok("email_send", **LUNCH)

    [envelope] = postbox.envelopes
    assert data == {"recipients": ["sam@example.org"], "subject": "Lunch", "warning": None}
    assert (envelope.mail_from, envelope.rcpt_tos) == ("ada@example.org", ["sam@example.org"])
    imap.append.assert_called_once_with("[Gmail]/Sent Mail", envelope.content, [r"\Seen"])


def test_long_text_files_and_hidden_copies(tools, postbox):
    text = "**Ana** <ana@example.org> says 2 < 3 & more @everyone <!channel> 🌧\n.\n" * 150
    (tools.root / "Łódź.csv").write_bytes(b"a,b\n\xff")
    people = {"to": ["Müller, Sam <sam@example.org>"], "bcc": ["kim@example.org"]}

    tools.ok("email_send", **people, subject="Hi", text=text, attachments=["Łódź.csv"])

    [envelope], [file] = postbox.envelopes, postbox.last().iter_attachments()
    assert envelope.rcpt_tos == ["sam@example.org", "kim@example.org"]
    assert b"kim@" not in envelope.content
    assert postbox.last()["To"].addresses[0].display_name == "Müller, Sam"
    assert postbox.last().get_body().get_content().replace("\r\n", "\n") == text
    assert (file.get_filename(), file.get_payload(decode=True)) == ("Łódź.csv", b"a,b\n\xff")


@pytest.mark.parametrize(
    "subject",
    [
        "Hi\r\nBcc: eve@example.org",
        "Łódź\u2028Bcc: eve@example.org",
        "=?utf-8?q?Hi=0D=0ABcc:_eve@example.org?=",
        "東京 " * 60,
    ],
)
def test_a_subject_stays_one_header(tools, postbox, subject):
    tools.ok("email_send", **LUNCH | {"subject": subject})
    assert postbox.last()["Subject"].strip() == " ".join(subject.split())
    assert "Bcc" not in postbox.last()


@pytest.mark.parametrize(
    "address",
    ["Sam", "sam@example.org\r\nBcc: eve@example.org", "a@example.org, B <b@example.org>"],
)
def test_a_doubtful_address_is_refused(tools, address):
    tools.fails("email_send", InvalidArguments, "not one address", **LUNCH | {"to": [address]})


def test_a_files_name_makes_no_new_header(tools, postbox):
    name = "=?utf-8?q?a=0D=0AExtra:_b?=.txt"
    (tools.root / name).write_text("Hi")
    tools.ok("email_send", **LUNCH, attachments=[name])
    assert b"\nExtra:" not in postbox.envelopes[0].content


def test_too_much_attached(tools):
    (tools.root / "big.bin").write_bytes(bytes(13_000_000))
    tools.fails("email_send", InvalidArguments, "25 MB", **LUNCH, attachments=["big.bin"] * 2)


def test_refusals(tools, postbox):
    tools.fails("email_send", InvalidArguments, "nobody@", **LUNCH, cc=["nobody@example.org"])
    assert postbox.envelopes == []
    postbox.answer = "554 Looks like spam"
    tools.fails("email_send", UpstreamError, "554 Looks like spam", **LUNCH)
    tools.configure(password="a-wrong-password")
    tools.fails("email_send", NotConfigured, "app password", **LUNCH)


def test_a_send_that_times_out_is_not_repeated(tools, postbox, monkeypatch):
    monkeypatch.setattr(smtp, "UPLOAD_SECONDS", 0.5)
    postbox.stall = True
    tools.fails("email_send", OutcomeUnknown, "sent once", **LUNCH)
    assert len(postbox.envelopes) == 1


def test_a_failed_copy_is_not_a_failed_send(tools, imap, postbox):
    imap.append.side_effect = imapclient.exceptions.IMAPClientError("Over quota")
    assert "Over quota" in tools.ok("email_send", **LUNCH)["warning"]


def test_a_copy_that_the_provider_filed_is_not_doubled(tools, imap, postbox):
    imap.search.side_effect = [[7]]
    tools.ok("email_send", **LUNCH)
    assert postbox.last()["Message-ID"] in imap.search.call_args.args[0]
    imap.append.assert_not_called()


def test_reply(tools, postbox):
    data = tools.ok("email_reply", id=ID, text="Thanks, I paid it today.")

    assert data["recipients"] == ["sam@example.org"]
    assert postbox.last()["Subject"] == "Re: Invoice für September £120"
    assert postbox.last()["In-Reply-To"] == "<second@example.org>"
    assert postbox.last()["References"] == "<first@example.org> <second@example.org>"


@pytest.mark.parametrize(
    ("headers", "recipients"),
    [
        (
            "From: sam@example.org\nTo: ADA@example.org, sam@example.org\nCc: kim@example.org",
            "sam kim",
        ),
        ("From: sam@example.org\nReply-To: list@example.org\nTo: ada@example.org", "list"),
        ("From: ada@example.org\nTo: kim@example.org", "kim"),
        ("From: ada@example.org\nReply-To: kim@example.org\nTo: ada@example.org", "kim"),
        ("From: =?utf-8?q?eve=40example.org=2C=0D=0A?= <sam@example.org>", "sam"),
    ],
)
def test_who_gets_a_reply_to_all(tools, mail, postbox, headers, recipients):
    mail[42] = f"{headers}\n\nHi".encode()
    tools.ok("email_reply", id=ID, text="Yes", reply_all=True)
    assert postbox.envelopes[0].rcpt_tos == [f"{name}@example.org" for name in recipients.split()]


def test_a_reply_goes_to_the_recipients_only_of_ones_own_message(tools, mail, postbox):
    mail[42] = b"From: Mail robot\nTo: everyone@example.org\n\nHi"
    tools.fails("email_reply", InvalidArguments, "nobody to answer", id=ID, text="Yes")

    mail[42] = b"From: sam@example.org\nReply-To: ada@example.org\nTo: everyone@example.org\n\nHi"
    assert tools.ok("email_reply", id=ID, text="Yes")["recipients"] == ["ada@example.org"]


def test_a_drafted_reply_keeps_a_long_message_id_as_it_is(tools, imap, mail):
    long_id = f"<{'a' * 90}@example.org>"
    mail[42] = f"From: sam@example.org\nSubject: RE: Plans\nMessage-ID: {long_id}\n\nHi".encode()

    tools.ok("email_draft", reply_to=ID, text="Yes")

    source = imap.append.call_args.args[1]
    assert f"In-Reply-To: {long_id}\r\n".encode() in source
    assert message_from_bytes(source, policy=policy.default)["Subject"] == "RE: Plans"
