"""Programs that draw random windows with a real toolkit and report where their controls are."""
