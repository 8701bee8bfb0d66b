-- The file `DB-undo` beside a database. The database names its last change, and each change the one before.
-- A change that is not on that chain was never committed, or has been undone.

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    token INTEGER NOT NULL UNIQUE,  -- random
    parent INTEGER NOT NULL,        -- the token of the change before
    last_game INTEGER NOT NULL,     -- before the change; every game with a higher id was added
    time TEXT NOT NULL,
    command TEXT NOT NULL,
    description TEXT NOT NULL,
    added INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    removed INTEGER NOT NULL
);

-- Each row that a change touched, as it was before.
CREATE TABLE saved_rows (
    change INTEGER NOT NULL,
    source_table TEXT NOT NULL,
    row INTEGER NOT NULL,
    data BLOB,                      -- null where the row did not exist
    UNIQUE (change, source_table, row)
);
