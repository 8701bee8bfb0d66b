//! What the tests of several modules share: random games, and databases of them.

use std::io::{Cursor, Read};
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::rules::tests::{chess960_start, random_moves};
use crate::store::{DEFAULT_MEMORY, Prepared, Writer};
use crate::{Database, Game, ImportOptions, Imported, Input, Line, Notation, Position, ReadOptions, Reader, Variant};

pub(crate) const PLAYERS: [&str; 7] =
    ["Reti, Richard", "Réti,R", "Baretic, D", "Lasker, Emanuel", "Lasker, Edward", "Tal, Mikhail", "?"];

/// The size of a slow test: all of `count` with `--release`, and a fifth of it in an unoptimised build.
pub(crate) const fn scaled(count: usize) -> usize {
    if cfg!(debug_assertions) { count / 5 } else { count }
}

/// Games with varied tags, most of which share their first moves with an earlier one.
pub(crate) fn random_games(seed: u64, count: usize) -> Vec<Game> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut games: Vec<Game> = Vec::new();
    for _ in 0..count {
        let mut game = Game::new(match rng.u32(..20) {
            0 => chess960_start(rng.u32(..960)),
            1 => Position::start(Variant::Shatranj),
            _ => Position::start(Variant::Chess),
        });
        if let Some(model) =
            rng.choice(games.iter().filter(|other| other.start == game.start).take(12).collect::<Vec<_>>())
        {
            let shared = rng.usize(..=model.mainline.moves.len().min(12));
            game.mainline = Line::from_moves(model.mainline.moves[..shared].to_vec());
        }
        let plies = if rng.u32(..10) == 0 { 300 } else { rng.usize(..60) };
        let more = random_moves(&mut rng, game.end(), plies);
        game.mainline.moves.extend(more);
        let mut tag = |name: &str, values: &[&str]| game.tags.push(name, values[rng.usize(..values.len())]);
        tag("Event", &["Hastings Open", "World Blitz", "?"]);
        tag("Site", &["Hastings ENG", "Zürich SUI", "?"]);
        tag("Date", &["1924.03.16", "1924.??.??", "1953.10.??", "2015.06.30", "????.??.??"]);
        tag("Round", &["1", "2", "?"]);
        tag("White", &PLAYERS);
        tag("Black", &PLAYERS);
        tag("Result", &["1-0", "0-1", "1/2-1/2", "*"]);
        tag("WhiteElo", &["2700", "2450", "2600", "", "?"]);
        tag("BlackElo", &["2650", "2600", "2200", ""]);
        tag("TimeControl", &["180+2", "40/7200", "-"]);
        // Reading it back gives it the tags that its start needs.
        games.push(
            crate::notation::pgn::read_game(&game.to_pgn(Notation::San), false, &Default::default()).game.unwrap(),
        );
    }
    games
}

pub(crate) fn to_pgn(games: &[Game]) -> String {
    games.iter().map(|game| game.to_pgn(Notation::San)).collect()
}

pub(crate) fn text_input(text: &str, name: Option<&str>) -> Input {
    let stream = Cursor::new(text.to_owned());
    match name {
        Some(name) => Input::named_stream(name, stream),
        None => Input::stream(stream),
    }
}

impl Reader {
    /// Reads a stream, with options that are known to be sound.
    pub(crate) fn new(stream: impl Read + Send + 'static, name: &str, options: ReadOptions) -> Reader {
        Reader::open(Input::named_stream(name, stream), &options).unwrap()
    }
}

/// An observer that keeps the topics of its diagnostics.
#[derive(Default)]
pub(crate) struct Heard(Mutex<Vec<Topic>>);

impl Heard {
    pub(crate) fn topics(&self) -> Vec<Topic> {
        self.0.lock().unwrap().clone()
    }
}

impl Observer for Heard {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        self.0.lock().unwrap().push(diagnostic.topic);
    }
}

/// A database in a folder that goes when it does.
pub(crate) struct Scratch {
    database: Database,
    pub folder: tempfile::TempDir,
}

impl Scratch {
    pub(crate) fn new() -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open_or_create(folder.path().join("test.db")).unwrap();
        Scratch { database, folder }
    }

    /// Holds `games` under ids from 1, in segments of `span` games.
    pub(crate) fn with_games(games: &[Game], span: usize) -> Scratch {
        let mut scratch = Scratch::new();
        scratch.tuning.max_span = span;
        let mut writer = Writer::new(&scratch, DEFAULT_MEMORY, &()).unwrap();
        let source = writer.source(None).unwrap();
        for some in games.chunks(span) {
            let mut preparer = Prepared::builder();
            some.iter().for_each(|game| preparer.add(game));
            writer.add_games(source, preparer.finish()).unwrap();
            writer.commit().unwrap();
        }
        writer.finish().unwrap();
        scratch
    }

    pub(crate) fn import_text(&mut self, text: &str, source: Option<&str>) -> Imported {
        self.import([text_input(text, source)], &ImportOptions::default(), &()).unwrap()
    }

    /// The game that a named stream's text for `game` became.
    pub(crate) fn supplied_game(&self, source: &str, game: &Game) -> u64 {
        let source = self.find_source(source).unwrap().map(|(id, _)| id);
        let fingerprint = xxhash_rust::xxh3::xxh3_64(game.to_pgn(Notation::San).trim().as_bytes());
        self.seen_fingerprints(source, DEFAULT_MEMORY).unwrap().take(fingerprint).unwrap().unwrap()
    }

    /// The first id and the span of each segment.
    pub(crate) fn segment_ids(&self) -> Vec<std::ops::Range<u64>> {
        self.segments().unwrap().iter().map(|segment| segment.ids()).collect()
    }

    pub(crate) fn assert_sound(&self) {
        assert_eq!(self.check(&()).unwrap().faults, [""; 0]);
    }
}

impl Deref for Scratch {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.database
    }
}

impl DerefMut for Scratch {
    fn deref_mut(&mut self) -> &mut Database {
        &mut self.database
    }
}
