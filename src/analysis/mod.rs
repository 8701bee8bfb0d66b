//! Annotates games with a UCI engine and with the database.
