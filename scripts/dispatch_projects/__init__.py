"""The real projects that scripts/break-dispatch tries the gate on."""
