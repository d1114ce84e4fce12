"""From demand signals to weighted families of workflow patterns."""
