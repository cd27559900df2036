"""Messages between services: topics, the outbox and the consumer."""
