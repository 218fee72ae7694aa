"""Handing a message to the outgoing server, at most once."""

from contextlib import suppress

from pegboard import InvalidArguments, OutcomeUnknown, UpstreamError, in_thread
from pegboard_email.account import SILENCE_SECONDS, Config, smtp_server, tls_context

UPLOAD_SECONDS = 120


async def submit(config: Config, recipients: list[str], source: bytes) -> None:
    """Step by step, to stop at a refused recipient and to know whether a failure came too late."""
    import aiosmtplib

    server = smtp_server(config)
    client = aiosmtplib.SMTP(
        hostname=server.host,
        port=server.port,
        use_tls=server.security == "tls",
        start_tls=server.security == "starttls",
        tls_context=await in_thread(tls_context, config),
        local_hostname="[127.0.0.1]",  # this machine's name would show in the message's headers
        timeout=SILENCE_SECONDS,
    )
    handed_over = False
    try:
        await client.connect()
        await client.login(*config.credentials)
        await client.mail(config.address)
        for recipient in recipients:
            await client.rcpt(recipient)
        handed_over = True
        await client.data(source, timeout=UPLOAD_SECONDS)
    except aiosmtplib.SMTPAuthenticationError as error:
        raise server.refused_login(error) from None
    except aiosmtplib.SMTPRecipientRefused as error:
        raise InvalidArguments(
            f"{server.host} refused {error.recipient} ({error.code} {error.message}), so nobody "
            "got the message. Check that address."
        ) from None
    except (aiosmtplib.SMTPSenderRefused, aiosmtplib.SMTPDataError) as error:
        raise UpstreamError(
            f"{server.host} refused the message ({error.code} {error.message}), so nobody got it. "
            "Tell the user why."
        ) from None
    except (OSError, aiosmtplib.SMTPException) as error:
        if not handed_over:
            raise server.failure(error) from None
        raise OutcomeUnknown(
            f"The message was sent once, but {server.host} did not confirm it ({error}). It may "
            "or may not be delivered. Ask the user before sending it again."
        ) from None
    else:
        with suppress(OSError, aiosmtplib.SMTPException):
            await client.quit(timeout=2)
    finally:
        client.close()
