"""Our name for each reading, and Open-Meteo's."""

NOW = {
    "conditions": "weather_code",
    "temperature": "temperature_2m",
    "feels_like": "apparent_temperature",
    "humidity_percent": "relative_humidity_2m",
    "precipitation": "precipitation",
    "wind_speed": "wind_speed_10m",
    "wind_gusts": "wind_gusts_10m",
    "wind_from_degrees": "wind_direction_10m",
}
HOUR = {
    "conditions": "weather_code",
    "temperature": "temperature_2m",
    "precipitation": "precipitation",
    "precipitation_chance_percent": "precipitation_probability",
    "wind_speed": "wind_speed_10m",
}
PAST_DAY = {
    "conditions": "weather_code",
    "high": "temperature_2m_max",
    "low": "temperature_2m_min",
    "precipitation": "precipitation_sum",
    "wind_speed": "wind_speed_10m_max",
}
DAY = PAST_DAY | {
    "precipitation_chance_percent": "precipitation_probability_max",
    "uv_index": "uv_index_max",
    "sunrise": "sunrise",
    "sunset": "sunset",
}
AIR = {
    name: name
    for name in (
        *("us_aqi", "european_aqi", "pm2_5", "pm10", "ozone", "nitrogen_dioxide"),
        *("birch_pollen", "grass_pollen", "ragweed_pollen"),
    )
}
SEA_DAY = {
    "wave_height": "wave_height_max",
    "wave_period_seconds": "wave_period_max",
    "waves_from_degrees": "wave_direction_dominant",
    "swell_height": "swell_wave_height_max",
    "swell_period_seconds": "swell_wave_period_max",
}
