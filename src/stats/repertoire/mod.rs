//! A repertoire, and how it fares against the games of a database.

mod chances;
mod comparison;
mod followed;
mod report;
mod study;
#[cfg(test)]
mod tests;
mod warnings;

pub use followed::{GameExit, Left};
pub use report::{
    Choice, Contradiction, Exit, Gap, LeftBy, ListLengths, ReachedMove, ReachedTree, RepertoireOptions,
    RepertoireReport, WhoseGames, WrittenMove,
};
pub use study::Study;

use std::io;

use foldhash::HashMap;

use super::Sequence;
use crate::diagnostics::Observer;
use crate::formats::read::Input;
use crate::game::{Game, NodePath};
use crate::notation::{Notation, ReadOptions};
use crate::query::{Reader, Record};
use crate::rules::{Color, Key, Move, Position};
use crate::{Error, Result};

/// `?`, `??` and `?!`
const BAD_MOVE_NAGS: [u8; 3] = [2, 4, 6];

/// The positions of some games with variations, its *chapters*, and the moves given in each. Move order plays no part.
///
/// ```
/// use tabiya::stats::{Repertoire, RepertoireOptions};
/// use tabiya::{Database, Filter, Game, ImportOptions, Input};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let mut database = Database::open_or_create(folder.path().join("games.db"))?;
/// database.import([Input::stream("1. e4 c6 2. d4 1-0".as_bytes())], &ImportOptions::default(), &())?;
///
/// let repertoire = Repertoire::new(vec![Game::from_pgn("1. e4 e5 (1... c5 2. c3) 2. f4 *", &())?])?;
/// let report = database.repertoire_report(&repertoire, &Filter::default(), &RepertoireOptions::default(), &())?;
/// assert_eq!(report.gaps[0].reply.san, "c6");
/// # Ok::<(), tabiya::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Repertoire {
    chapters: Vec<Game>,
    /// In the order in which they are first written.
    entries: Vec<Entry>,
    by_key: HashMap<Key, usize>,
    moves_read: usize,
}

/// One position of a repertoire.
#[derive(Clone, Debug)]
struct Entry {
    position: Position,
    /// Where it first has a move, or failing that where it first stands.
    place: Place,
    moves: Vec<GivenMove>,
    /// Whether the first chapter to have it starts with it, and no move leads there.
    is_root: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    /// From 0.
    chapter: usize,
    path: NodePath,
}

#[derive(Clone, Debug)]
struct GivenMove {
    played: Move,
    /// Where it is first written.
    place: Place,
    /// Whether it is marked as bad wherever it is written.
    is_warning: bool,
}

impl Entry {
    fn gives(&self, m: Move) -> bool {
        self.moves.iter().any(|given| given.played == m)
    }

    /// The moves that are meant to be played: one marked as bad is shown only as a warning, unless there is no other.
    fn recommended(&self) -> impl Iterator<Item = &GivenMove> {
        let has_better = self.moves.iter().any(|given| !given.is_warning);
        self.moves.iter().filter(move |given| !(has_better && given.is_warning))
    }
}

impl Repertoire {
    /// The most moves in all the chapters together.
    pub const MAX_MOVES: usize = 1_000_000;

    /// A repertoire of these chapters.
    ///
    /// # Errors
    /// [`Error::EmptyRepertoire`] if they have no move, and [`Error::RepertoireTooLarge`] past
    /// [`MAX_MOVES`](Repertoire::MAX_MOVES).
    pub fn new(chapters: Vec<Game>) -> Result<Repertoire> {
        Repertoire::of(chapters.into_iter().map(Ok))
    }

    /// Reads the chapters from any file of games. Warnings go to the observer.
    ///
    /// # Errors
    /// [`Error::Input`] if a chapter cannot be read, since its lines would be reported as gaps; and as for
    /// [`Repertoire::new`].
    pub fn read(input: impl Into<Input>, options: &ReadOptions, observer: &dyn Observer) -> Result<Repertoire> {
        Repertoire::of(Reader::open(input, options)?.filter_map(|record| match record {
            Ok(Record::Game(game)) => Some(Ok(game)),
            Ok(Record::Warning(warning)) => {
                observer.diagnostic(&warning);
                None
            }
            Ok(Record::SetAside { diagnostic, .. }) => {
                let line = diagnostic.line.map(|line| format!(":{line}")).unwrap_or_default();
                let cause = format!("a chapter of the repertoire cannot be read: {}", diagnostic.message);
                Some(Err(Error::input(diagnostic.source + &line, io::Error::other(cause))))
            }
            Err(error) => Some(Err(error)),
        }))
    }

    fn of(chapters: impl Iterator<Item = Result<Game>>) -> Result<Repertoire> {
        let mut repertoire = Repertoire::default();
        for chapter in chapters {
            repertoire.add(chapter?)?;
        }
        if repertoire.moves_read == 0 {
            return Err(Error::EmptyRepertoire);
        }
        Ok(repertoire)
    }

    fn add(&mut self, game: Game) -> Result<()> {
        let chapter = self.chapters.len();
        for node in game.walk() {
            let (place, count) = (Place { chapter, path: node.path.clone() }, self.entries.len());
            let index = *self.by_key.entry(node.position.key()).or_insert(count);
            if index == count {
                let is_root = node.played.is_none();
                self.entries.push(Entry { position: node.position, place: place.clone(), moves: Vec::new(), is_root });
            }
            // A pass shows a threat, and is no move to play or to meet.
            let Some((played, path)) = node.played.filter(|m| !m.is_null()).zip(node.path.parent()) else { continue };
            self.moves_read += 1;
            if self.moves_read > Repertoire::MAX_MOVES {
                return Err(Error::RepertoireTooLarge { limit: Repertoire::MAX_MOVES });
            }
            let reached = &mut self.entries[index];
            if reached.is_root && reached.place.chapter != chapter && !reached.position.is_start() {
                reached.is_root = false;
            }
            let is_warning = node.notes.nags().any(|nag| BAD_MOVE_NAGS.contains(&nag));
            let before = &mut self.entries[self.by_key[&node.previous.key()]];
            if before.moves.is_empty() {
                (before.position, before.place) = (node.previous, Place { chapter, path });
            }
            match before.moves.iter_mut().find(|given| given.played == played) {
                Some(given) => given.is_warning &= is_warning,
                None => before.moves.push(GivenMove { played, place, is_warning }),
            }
        }
        self.chapters.push(game);
        Ok(())
    }

    /// The games that it is made of.
    pub fn chapters(&self) -> &[Game] {
        &self.chapters
    }

    fn find(&self, position: &Position) -> Option<usize> {
        self.by_key.get(&position.key()).copied()
    }

    /// The entry that the opponent's move leads to, if the repertoire has a move there.
    fn answer_to(&self, position: &Position, reply: Move) -> Option<usize> {
        self.find(&position.after(reply)).filter(|&next| !self.entries[next].moves.is_empty())
    }

    /// The entries that lines start from.
    fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|&index| self.entries[index].is_root && !self.entries[index].moves.is_empty())
    }

    /// The moves that lead to a place.
    fn line_to(&self, place: &Place, notation: Notation) -> Sequence {
        let chapter = &self.chapters[place.chapter];
        Sequence::new(chapter.start(), chapter.moves_to(&place.path).unwrap_or_default(), notation)
    }

    /// Whose repertoire it is, and whether that is only a guess. A repertoire branches at the opponent's moves, and its
    /// lines end with its owner's. `hint` decides where the branches do not.
    fn side(&self, hint: Option<Color>) -> (Color, bool) {
        let count = |turn, wanted: fn(&Entry) -> bool| {
            self.entries.iter().filter(|entry| entry.position.turn() == turn && wanted(entry)).count()
        };
        let forks = |turn| count(turn, |entry| entry.recommended().count() > 1);
        let is_plain = |&side: &Color| forks(!side) >= 3 * (forks(side) + 1);
        let is_oriented = |side: &Color| {
            let name = side.fold_wb("white", "black");
            self.chapters
                .iter()
                .all(|game| game.tags().get("Orientation").is_some_and(|tag| tag.eq_ignore_ascii_case(name)))
        };
        let told = Color::ALL.into_iter().find(is_plain).or(hint).or_else(|| Color::ALL.into_iter().find(is_oriented));
        let signs = |side: Color| forks(!side) + count(!side, |entry| entry.moves.is_empty());
        (told.unwrap_or(Color::from_white(signs(Color::White) >= signs(Color::Black))), told.is_none())
    }
}
