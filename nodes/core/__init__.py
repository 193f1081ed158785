"""What the steps of every task are made of."""
