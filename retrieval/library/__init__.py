"""The documents that a user trusts, which claims are checked against."""
