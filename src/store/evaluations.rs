//! The cache of what engines have said.
