//! Keeps a collection clean: duplicates, names and deleting.
