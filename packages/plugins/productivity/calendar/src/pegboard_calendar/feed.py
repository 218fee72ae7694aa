"""A calendar that is published at an ICS address."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from pegboard import Context, UpstreamError, in_thread
from pegboard_calendar.ical import File
from pegboard_calendar.models import Calendar, Event


class Feed:
    def __init__(self, ctx: Context, url: str, zone: ZoneInfo) -> None:
        self.ctx, self.url, self.zone = ctx, re.sub("^webcal:", "https:", url), zone
        self.calendar = Calendar(id="ics", name="ICS feed", service="ics", writable=False)

    async def events(self, start: datetime, end: datetime) -> list[Event]:
        data = (await self.ctx.http.get(self.url, auth=False, cache=300)).content
        if b"BEGIN:VCALENDAR" not in data[:100]:
            raise UpstreamError("ics_url did not give a calendar. Copy the ICS address again.")
        file = await in_thread(File, data, "", "", self.calendar.name, self.zone)
        return await in_thread(file.events, start, end)
