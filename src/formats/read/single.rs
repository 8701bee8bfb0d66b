//! One game in a string, and the changes to its tags after which it still reads as itself.

use super::batcher::Batcher;
use super::{Batch, Entry};
use crate::diagnostics::{Observer, Topic};
use crate::game::{Game, RULES_TAG, limits};
use crate::notation::{Notation, ReadOptions, excerpt, pgn};
use crate::rules::{Position, Variant};
use crate::{Error, Result};

/// The tags by which the moves were read.
const BINDING_TAGS: [&str; 5] = ["FEN", "SetUp", "Variant", RULES_TAG, "RuleVariants"];
/// The writer may add `FEN`, `SetUp` and `Variant`.
const MAX_OWN_TAGS: usize = limits::TAGS - 3;

impl Game {
    /// Reads text that holds one game, as a [`Reader`](crate::Reader) with the default options would.
    /// The observer hears of anything that was changed, doubted or skipped.
    ///
    /// ```
    /// let game = tabiya::Game::from_pgn("[White \"Tal\"]\n\n1. e4 c5 1-0", &())?;
    /// assert_eq!(game.opening().unwrap().name, "Sicilian Defense");
    /// # Ok::<(), tabiya::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Move`] for a move that is unreadable, illegal or ambiguous. [`Error::Invalid`] if
    /// the game cannot be read for another cause, or if the text has no game or several.
    pub fn from_pgn(text: &str, observer: &dyn Observer) -> Result<Game> {
        let (options, mut games) = (ReadOptions::default(), Vec::new());
        let mut read = |batch: Batch| {
            batch.read(&options, |entry, _| match entry {
                Entry::Game(game) => games.push(Ok(game)),
                Entry::Rejected(rejected) => games.push(Err(rejected.diagnostic)),
                Entry::Warning(warning) => observer.diagnostic(&warning),
            })?;
            if games.len() > 1 { Err(Error::Invalid("the text has more than one game".to_owned())) } else { Ok(()) }
        };
        Batcher::new(&options, &(), &mut read)?.text(&mut text.as_bytes(), "text", false)?;
        games.pop().ok_or_else(|| Error::Invalid("the text has no game".to_owned()))?.map_err(|fault| {
            match fault.topic {
                topic @ (Topic::UnreadableMove | Topic::IllegalMove | Topic::AmbiguousMove) => {
                    Error::Move { topic, message: fault.to_string() }
                }
                _ => Error::Invalid(fault.to_string()),
            }
        })
    }

    /// Replaces a tag's first value, or adds the tag.
    ///
    /// ```
    /// let mut game = tabiya::Game::from_pgn("1. e4 c5 *", &())?;
    /// game.set_tag("Result", "0-1")?;
    /// assert!(game.to_pgn(tabiya::Notation::San).contains("1. e4 c5 0-1"));
    /// assert!(game.set_tag("Variant", "shatranj").is_err());
    /// # Ok::<(), tabiya::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Tag`], and the game is unchanged:
    /// - for a name that is not a letter followed by letters, digits and underscores;
    /// - for `FEN`, `SetUp`, `Variant`, `Rules` and `RuleVariants`, on which the moves depend;
    /// - for a tag that would not be read back as it was set, such as a value with a line break, a
    ///   `Result` of `draw` for `1/2-1/2`, or `white` for `White`;
    /// - for a new tag past the limit on their number.
    pub fn set_tag(&mut self, name: &str, value: &str) -> Result<()> {
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let fault = if !is_name {
            "a name is a letter followed by letters, digits and underscores"
        } else if BINDING_TAGS.iter().any(|binding| binding.eq_ignore_ascii_case(name)) {
            "the moves depend on it"
        } else if self.tags.get(name).is_none() && self.tags.in_export_order().count() >= MAX_OWN_TAGS {
            "the game has too many tags"
        } else if self.tags.get(name) != Some(value) && is_false_rating(name, value) {
            "a rating is a whole number, or ? or - if there is none"
        } else if !reads_back(name, value) {
            "it would not be read back as it is; write it as PGN does, on one line"
        } else {
            self.tags.set(name, value);
            return Ok(());
        };
        Err(Error::Tag { name: excerpt(name).to_string(), value: Some(excerpt(value).to_string()), cause: fault })
    }

    /// Removes a tag, in whatever case it is written. One of the seven that every game has becomes unknown.
    ///
    /// # Errors
    /// [`Error::Tag`] for the tags on which the moves depend.
    pub fn unset_tag(&mut self, name: &str) -> Result<()> {
        if BINDING_TAGS.iter().any(|binding| binding.eq_ignore_ascii_case(name)) {
            return Err(Error::Tag { name: name.to_owned(), value: None, cause: "the moves depend on it" });
        }
        let spellings = self.tags.iter().filter(|(other, _)| other.eq_ignore_ascii_case(name));
        let spellings: Vec<_> = spellings.map(|(other, _)| other.to_owned()).collect();
        spellings.iter().for_each(|spelling| self.tags.remove(spelling));
        Ok(())
    }
}

fn is_false_rating(name: &str, value: &str) -> bool {
    let is_rating = matches!(value, "" | "?" | "-" | "0") || crate::game::parse_rating(value).is_some();
    matches!(name, "WhiteElo" | "BlackElo") && !is_rating
}

/// Asks the reader, so that its rules for names, dates and results stand in one place.
fn reads_back(name: &str, value: &str) -> bool {
    let (mut probe, mut text) = (Game::new(Position::start(Variant::Chess)), String::new());
    probe.tags.set(name, value);
    pgn::write_game(&mut text, &probe, Notation::San);
    Game::from_pgn(&text, &()).is_ok_and(|read| read.tags == probe.tags)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::pgn::tests::read_all;
    use crate::testing::Heard;

    #[test]
    fn one_game_is_read_as_a_reader_reads_it() {
        for game in read_all(include_str!("../../../fixtures/classics.pgn")).0 {
            assert_eq!(Game::from_pgn(&format!("\u{feff}{}", game.to_pgn(Notation::San)), &()).unwrap(), game);
        }
        let heard = Heard::default();
        let game = Game::from_pgn("[Date \"21 June 1851\"]\n\n1. e4 *", &heard).unwrap();
        assert_eq!((game.tags().get("Date"), heard.topics()), (Some("1851.06.21"), vec![Topic::Date]));
    }

    #[test]
    fn text_that_is_not_one_sound_game_is_refused() {
        let error = Game::from_pgn("[White \"A\"]\n\n1. e4 e5\n2. Ke3 *", &()).unwrap_err();
        assert!(matches!(&error, Error::Move { topic: Topic::IllegalMove, message } if message.contains(":4:")));
        for (text, cause) in [
            ("", "no game"),
            ("[Event \"A\"]\n1. e4 *\n\n[Event \"B\"]\n1. d4 *", "more than one"),
            ("[Event \"A\"]\n1. e4 *\n\n[Event \"B\"]\n1. d5 *", "more than one"),
            ("[FEN \"8/8\"]\n\n*", "FEN"),
        ] {
            let error = Game::from_pgn(text, &()).unwrap_err();
            assert!(matches!(&error, Error::Invalid(message) if message.contains(cause)), "{text}: {error:?}");
        }
    }

    #[test]
    fn a_tag_is_set_only_if_the_game_still_reads_as_itself() {
        let mut game = Game::from_pgn("[FEN \"4k3/8/8/8/8/8/8/4K2R w K - 0 1\"]\n\n1. O-O *", &()).unwrap();
        for (name, value) in [("White", "R\u{e9}ti \"R\" \\"), ("Result", "1-0"), ("Date", "1924.??.??"), ("My_1", "")]
        {
            game.set_tag(name, value).unwrap();
            let again = Game::from_pgn(&game.to_pgn(Notation::San), &()).unwrap();
            assert_eq!((again.tags().get(name), again.mainline()), (Some(value), game.mainline()));
        }
        let before = game.clone();
        for (name, value) in [
            ("", "x"),
            ("Two words", "x"),
            ("fen", "?"),
            ("SetUp", "0"),
            ("Variant", "Standard"),
            ("Rules", "Medinese"),
            ("white", "Tal"),
            ("Result", "draw"),
            ("Date", "21 June 1851"),
            ("Event", "two\nlines"),
        ] {
            assert!(matches!(game.set_tag(name, value), Err(Error::Tag { .. })), "{name} {value}");
        }
        assert_eq!(game, before);

        (game.tags.in_export_order().count()..MAX_OWN_TAGS - 1).for_each(|n| game.tags.push(&format!("T{n}"), ""));
        assert!(game.set_tag("Last", "").is_ok() && game.set_tag("More", "").is_err());
        assert!(Game::from_pgn(&game.to_pgn(Notation::San), &()).is_ok());
    }
}
