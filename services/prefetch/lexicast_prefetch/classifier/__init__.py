"""The convolutional classifier of categories and relations."""
