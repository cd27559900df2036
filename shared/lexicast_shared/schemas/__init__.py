"""The shapes of HTTP bodies, calls between services, and announcements."""
