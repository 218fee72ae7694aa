# Run it with: pegboard run briefing.py --allow telegram_send
import asyncio


async def weather() -> str:
    today = (await weather_forecast(location="52.52, 13.40", days=1))["days"][0]
    return f"Berlin: {today['conditions']}, {today['low']} to {today['high']} °C"


async def money() -> str:
    euro = await fx_convert(amount=1, source="EUR", target="USD")
    return f"1 EUR is {euro['rate']} USD"


async def line(name: str, source) -> str:
    try:
        return await source()
    except ToolError as error:
        return f"No {name} today. {error}"


lines = await asyncio.gather(line("weather", weather), line("exchange rate", money))
await telegram_send(text="\n".join(["Good morning.", *lines]))
print("Sent.")
