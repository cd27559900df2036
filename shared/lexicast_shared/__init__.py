"""What every lexicast service stands on: schemas, storage, the event log and HTTP plumbing."""
