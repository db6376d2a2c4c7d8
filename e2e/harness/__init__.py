"""Real control planes on loopback, and what it takes to run Berth on them."""
