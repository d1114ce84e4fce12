"""From demand signals to a frozen release."""
