"""Questions and blueprints."""
