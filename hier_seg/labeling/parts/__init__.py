"""Parts: each is looked for inside its whole, and linked to it."""
