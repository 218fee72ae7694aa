"""The test kit. Installing the SDK makes its fixtures available to pytest."""

from pegboard.testing.kit import FAKE_KEY, Case, Tools
from pegboard.testing.recordings import Recordings
from pegboard.testing.servers import Servers

__all__ = ["FAKE_KEY", "Case", "Recordings", "Servers", "Tools"]
