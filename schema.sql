-- A tabiya database. docs/format.md describes the blobs; `games`, at the end, is the view for people.
-- Read it with any SQLite client, but change it only through tabiya: rows and blobs carry checksums.

CREATE TABLE counters (
    last_game INTEGER NOT NULL,     -- kept when that game is gone, since ids are never used twice
    indexed_games INTEGER NOT NULL, -- the sum over `segments`, so that a lost segment shows
    index_version INTEGER NOT NULL, -- of everything that is derived from the games
    commits INTEGER NOT NULL,       -- so that a planned change can tell that it is out of date
    last_change INTEGER NOT NULL    -- a random number that names the newest record in the undo file
);

-- A name is looked up by a hash, so its text is stored once and can be wiped. A player's ignores case and accents.
CREATE TABLE players (id INTEGER PRIMARY KEY, name TEXT NOT NULL, checksum INTEGER NOT NULL, folded_hash INTEGER NOT NULL);
CREATE INDEX players_by_hash ON players (folded_hash);
-- An event's site is that of its first game, unless that is a link.
CREATE TABLE events (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, checksum INTEGER NOT NULL, site TEXT NOT NULL, site_checksum INTEGER NOT NULL
);
CREATE INDEX events_by_checksum ON events (checksum);
CREATE TABLE openings (id INTEGER PRIMARY KEY, eco TEXT NOT NULL, name TEXT NOT NULL, checksum INTEGER NOT NULL, UNIQUE (eco, name));

-- Spellings that stand for another name, in imports and in queries.
CREATE TABLE aliases (
    id INTEGER PRIMARY KEY,
    spelling TEXT NOT NULL,
    name TEXT NOT NULL,
    fide_id INTEGER,            -- the player's, where it is known
    checksum INTEGER NOT NULL
);

CREATE TABLE game_rows (
    id INTEGER PRIMARY KEY,     -- in import order, from 1
    checksum INTEGER NOT NULL,
    variant INTEGER NOT NULL,   -- 0 chess, 1 Chess960, 2 shatranj
    moves BLOB NOT NULL,        -- the starting position and the mainline
    source INTEGER NOT NULL,    -- the first; any others are in `shared_games`
    white INTEGER NOT NULL,
    black INTEGER NOT NULL,
    event INTEGER NOT NULL,
    opening INTEGER,            -- by our own classification
    result INTEGER NOT NULL,    -- 0 unknown, 1 White won, 2 drawn, 3 Black won
    white_elo INTEGER,
    black_elo INTEGER,
    plies INTEGER NOT NULL,
    date INTEGER NOT NULL,      -- year << 9 | month << 5 | day, each 0 if unknown; from Date, or else UTCDate.
                                -- Month 13 marks a decade, and 14 a century
    date_tag TEXT,              -- the Date tag, unless it is `date` in the standard's form
    site TEXT,                  -- unless it is the event's
    round TEXT NOT NULL,
    tags BLOB NOT NULL,         -- every other tag, in order
    notes BLOB NOT NULL,        -- comments, glyphs and variations
    speed INTEGER,              -- these three are derived from the tags, and only the view reads them
    time_control_at INTEGER,    -- the offset in `tags` of the value, whose length is the byte before
    termination_at INTEGER
);

-- Where games came from.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    identity TEXT UNIQUE,       -- a file's full path or a stream's name; null for unnamed stdin
    read_at INTEGER NOT NULL,   -- `last_game` when it was last read to its end
    lost_games INTEGER NOT NULL,-- 1 if it lost games under format 1, which did not record why
    size INTEGER,               -- these three describe a file whose games are all here, so that it need not be read again
    digest INTEGER,
    games INTEGER
);

-- A hash of each text that a source has supplied, and the game that the text became.
CREATE TABLE supplies (id INTEGER PRIMARY KEY, source INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX supplies_by_source ON supplies (source);

-- A game's sources after the first.
CREATE TABLE shared_games (id INTEGER PRIMARY KEY, game INTEGER NOT NULL, source INTEGER NOT NULL, UNIQUE (game, source));
CREATE INDEX shared_games_by_source ON shared_games (source);

-- The ids that were removed as copies, and the game that was kept in their place.
CREATE TABLE merged_games (id INTEGER PRIMARY KEY, kept INTEGER NOT NULL);

-- The games that were changed here. Those changes are kept when their source corrects them.
CREATE TABLE edited_games (id INTEGER PRIMARY KEY, supplied BLOB); -- hashes of the game as its source supplied it

-- A game as it was before one source corrected it, for each earlier text that another source still has.
CREATE TABLE earlier_versions (
    id INTEGER PRIMARY KEY, game INTEGER NOT NULL, fingerprint INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (game, fingerprint)
);

-- Games that were set aside.
CREATE TABLE rejects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,
    file TEXT NOT NULL,         -- as it was named, with the member of an archive
    line INTEGER NOT NULL,      -- of the fault
    first_line INTEGER NOT NULL,
    game TEXT,
    topic TEXT NOT NULL,        -- the kind of fault, such as illegal-move
    reason TEXT NOT NULL,
    text TEXT NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE INDEX rejects_by_source ON rejects (source, fingerprint);

-- The next five tables can be rebuilt from the games. A segment indexes a range of ids.
CREATE TABLE segments (
    id INTEGER PRIMARY KEY,
    first_game INTEGER NOT NULL,
    span INTEGER NOT NULL,      -- ids covered, those of deleted games included
    games INTEGER NOT NULL,
    positions INTEGER NOT NULL,
    key_bits INTEGER NOT NULL,
    block_bits INTEGER NOT NULL
);

-- One header of all of a segment's games. The id is segment << 40 | column.
CREATE TABLE header_columns (id INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- The keys that start with the same bits. The id is segment << 40 | block << 20.
CREATE TABLE index_blocks (id INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- A key that many games reach. The id is its block's plus its place in that block.
CREATE TABLE common_positions (id INTEGER PRIMARY KEY, totals BLOB NOT NULL, games BLOB NOT NULL);

-- The totals of a much played position in the games from `first_game` up to `end_game`.
CREATE TABLE merged_totals (
    position INTEGER NOT NULL, first_game INTEGER NOT NULL, end_game INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (position, first_game)
) WITHOUT ROWID;

-- What engines have said, so that no position is searched twice.
CREATE TABLE evaluations (
    position INTEGER NOT NULL,  -- the key
    search TEXT NOT NULL,       -- the engine, its options and its limit
    data BLOB NOT NULL,
    PRIMARY KEY (position, search)
) WITHOUT ROWID;

CREATE VIEW games AS
SELECT g.id, w.name AS white, b.name AS black,
    CASE g.result WHEN 1 THEN '1-0' WHEN 2 THEN '1/2-1/2' WHEN 3 THEN '0-1' ELSE '*' END AS result,
    g.white_elo, g.black_elo,
    coalesce(nullif(g.date_tag, '????.??.??'),
        replace(replace(printf('%04d.%02d.%02d', g.date >> 9, g.date >> 5 & 15, g.date & 31), '0000', '????'), '.00', '.??')
    ) AS date,
    CASE WHEN g.date >> 5 & 15 <= 12 THEN nullif(g.date >> 9, 0) END AS year,
    e.name AS event, coalesce(g.site, e.site) AS site, g.round, o.eco, o.name AS opening, g.plies,
    CASE g.variant WHEN 1 THEN 'chess960' WHEN 2 THEN 'shatranj' ELSE 'chess' END AS variant,
    s.identity AS source,
    CASE g.speed WHEN 1 THEN 'ultrabullet' WHEN 2 THEN 'bullet' WHEN 3 THEN 'blitz' WHEN 4 THEN 'rapid'
        WHEN 5 THEN 'classical' WHEN 6 THEN 'correspondence' END AS speed,
    CAST(substr(g.tags, time_control_at + 1, unicode(substr(g.tags, time_control_at, 1))) AS TEXT) AS time_control,
    CAST(substr(g.tags, termination_at + 1, unicode(substr(g.tags, termination_at, 1))) AS TEXT) AS termination
FROM game_rows g
LEFT JOIN players w ON w.id = g.white
LEFT JOIN players b ON b.id = g.black
LEFT JOIN events e ON e.id = g.event
LEFT JOIN openings o ON o.id = g.opening
LEFT JOIN sources s ON s.id = g.source;
