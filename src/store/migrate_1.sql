-- Moves the rows of format 1 into the tables of format 2. The old tables have been renamed, and the new ones made.

INSERT INTO counters SELECT last_game, 0, 0, 0, 0 FROM old_counters;
INSERT INTO players SELECT *, 0 FROM old_players;
INSERT INTO events SELECT id, name, 0, site, checksum FROM old_events;
INSERT INTO sources SELECT id, identity, (SELECT last_game FROM counters), 0, NULL, NULL, NULL FROM old_sources;
INSERT INTO rejects SELECT id, source, 0, file, line, first_line, game, topic, reason, text, 0 FROM old_rejects;

ALTER TABLE game_rows ADD COLUMN speed INTEGER;
ALTER TABLE game_rows ADD COLUMN time_control_at INTEGER;
ALTER TABLE game_rows ADD COLUMN termination_at INTEGER;

-- The checksum now covers the source and the opening. SQLite has no exclusive or.
UPDATE game_rows SET checksum =
    (checksum | ((source * 40503 + coalesce(opening, 0) * 2654435) << 32))
    - (checksum & ((source * 40503 + coalesce(opening, 0) * 2654435) << 32));
