"""What the robot does with what it sees: find, search, fetch and place."""
