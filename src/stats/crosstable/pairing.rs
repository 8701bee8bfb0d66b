//! What a crosstable keeps of a game.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::game::{Date, Game, GameId, Outcome, Tags};
use crate::names::{fide_id, player_name};
use crate::query::Found;
use crate::rules::Color;

/// Shorter games than this may well be played twice, so only their round shows them to be copies.
pub(super) const DISTINCTIVE_PLIES: usize = 20;
/// Words that say a game was not played.
const UNPLAYED: [&str; 6] = ["forfeit", "default", "unplayed", "walkover", "kampflos", "no show"];

#[derive(Clone, Debug)]
pub(super) struct Player {
    pub name: Box<str>,
    pub rating: Option<u16>,
    pub fide_id: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct Pairing {
    pub id: Option<GameId>,
    /// White and Black.
    pub players: [Player; 2],
    pub date: Date,
    /// The round, and the game or board within it or 0.
    pub round: Option<(u32, u32)>,
    pub result: Outcome,
    /// With no result, both players forfeited.
    pub is_forfeit: bool,
    pub plies: usize,
    /// A hash, by which a second copy of the game is known.
    pub moves: u64,
}

impl Pairing {
    pub(super) fn new(Found { game, id, .. }: &Found) -> Pairing {
        let (tags, mut hasher) = (game.tags(), DefaultHasher::new());
        game.mainline().moves().hash(&mut hasher);
        let is_nameless = |color| !player_name(tags, color).contains(char::is_alphanumeric);
        // Some pairing programs leave the name out.
        let is_bye = |color: Color| game.mainline().moves().is_empty() && is_nameless(color) && !is_nameless(!color);
        let player = |color| Player {
            name: if is_bye(color) { "bye" } else { player_name(tags, color).trim() }.into(),
            rating: tags.rating(color),
            fide_id: fide_id(tags, color),
        };
        Pairing {
            id: *id,
            players: Color::ALL.map(player),
            date: game.date(),
            round: tags.get("Round").and_then(round),
            result: game.result(),
            is_forfeit: is_forfeit(game),
            plies: game.mainline().moves().len(),
            moves: hasher.finish(),
        }
    }

    pub(super) fn round_number(&self) -> Option<u32> {
        self.round.map(|(round, _)| round)
    }

    /// The tags by which spellings are sorted into people.
    pub(super) fn tags(&self) -> Tags {
        let mut tags = Tags::default();
        tags.push("Date", &self.date.to_string());
        for (side, player) in ["White", "Black"].into_iter().zip(&self.players) {
            tags.push(side, &player.name);
            player.rating.iter().for_each(|rating| tags.push(&format!("{side}Elo"), &rating.to_string()));
            player.fide_id.iter().for_each(|id| tags.push(&format!("{side}FideId"), &id.to_string()));
        }
        tags
    }
}

impl Player {
    /// Pairing programs write a bye as a game against someone of that name.
    pub(super) fn is_bye(&self) -> bool {
        let name = self.name.trim_matches(|c: char| !c.is_alphabetic());
        ["bye", "spielfrei"].iter().any(|word| name.eq_ignore_ascii_case(word))
    }
}

/// `7`, `7.12` or `R7`; but not `?.3`.
fn round(text: &str) -> Option<(u32, u32)> {
    let text = text.trim_start_matches(|c: char| c.is_alphabetic() || c == ' ');
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).map(|digits| digits.parse().ok());
    Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
}

/// Whether lower-case text has `time forfeit` or `forfeits on time`, as against `not in time, forfeit`.
fn says_lost_on_time(text: &str) -> bool {
    let words: Vec<_> =
        [""].into_iter().chain(text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())).collect();
    words.windows(3).any(|words| match *words {
        [verb, "on" | "by", "time" | "clock"] => verb.starts_with("forfeit"),
        [before, "time", noun] => noun.starts_with("forfeit") && !matches!(before, "in" | "on"),
        _ => false,
    })
}

/// A game with no moves is not thereby a forfeit: its score may be lost, or the file may have only headers.
fn is_forfeit(game: &Game) -> bool {
    let (termination, plies) = (game.tags().get("Termination").unwrap_or_default(), game.mainline().moves().len());
    let says_unplayed = |text: &str| {
        let text = text.to_lowercase();
        // Once both have moved, nobody is late, and any word of time is about the clock.
        let is_on_time = || says_lost_on_time(&text) || plies >= 2 && (text.contains("time") || text.contains("clock"));
        UNPLAYED.iter().any(|word| text.contains(word)) && !is_on_time()
    };
    // The reader keeps `+/-`, `1-0 ff` and `0-0` here.
    let written = game.tags().get("OriginalResult").unwrap_or_default().to_lowercase().replace(' ', "");
    let is_signed = written.contains('+')
        || written.contains('f') && written.contains('0')
        || matches!(&*written, "0-0" | "0:0" | "--" | "-/-" | "-:-" | "---");
    let comments = (0..=plies).flat_map(|ply| game.mainline().notes_at(ply).comments());
    let is_explained = plies < 2
        && (termination.eq_ignore_ascii_case("abandoned") && game.result() != Outcome::Unknown
            || comments.map(|comment| comment.as_str()).any(says_unplayed));
    is_signed || says_unplayed(termination) || is_explained
}
