"""The public face: keys, pseudonyms, event intake, imports and routing."""
