//! Reports for preparing: trees of main lines, trends, and players.
