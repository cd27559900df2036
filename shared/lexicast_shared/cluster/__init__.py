"""The wiring of one service as its own process, on PostgreSQL and Kafka."""
