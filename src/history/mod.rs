//! Chess's past: odds, problems, and the old names of the men.
