//! Changes to what is stored, other than adding games.
