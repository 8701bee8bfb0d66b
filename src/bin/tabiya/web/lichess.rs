//! The masters routes of the Lichess opening explorer, in its own shapes, so that its clients can read us.

use serde::Serialize;
use serde_json::{Value, json};

use super::Failure;
use super::route::{Answer, Request, pgn_reply, reply};
use tabiya::notation::fen;
use tabiya::query::Selection;
use tabiya::{
    Database, Exploration, GameId, Hit, Move, MoveStats, Notation, Opening, Outcome, Position, Result, TOP_GAMES,
    Variant,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MastersMove<'a> {
    uci: String,
    san: &'a str,
    average_rating: u32,
    white: u64,
    draws: u64,
    black: u64,
    /// The game, where only one played the move.
    game: Option<Value>,
    opening: &'a Option<Opening>,
}

/// Lichess writes castling as the king taking its rook.
fn uci(position: &Position, m: Move) -> String {
    if m.castling_side().is_some() { format!("{}{}", m.from(), m.to()) } else { position.uci(m) }
}

/// Clients expect numbers, so an unknown rating or year is 0.
fn game(hit: &Hit) -> Value {
    let part = |index, digits| {
        hit.date.split('.').nth(index).filter(|part| part.len() == digits).and_then(|part| part.parse::<u32>().ok())
    };
    json!({
        "id": hit.id.to_string(),
        "winner": match hit.result {
            Outcome::WhiteWins => Some("white"),
            Outcome::BlackWins => Some("black"),
            Outcome::Draw | Outcome::Unknown => None,
        },
        "white": { "name": hit.white, "rating": hit.white_elo.unwrap_or(0) },
        "black": { "name": hit.black, "rating": hit.black_elo.unwrap_or(0) },
        "year": part(0, 4).unwrap_or(0),
        "month": part(0, 4).zip(part(1, 2)).map(|(year, month)| format!("{year:04}-{month:02}")),
    })
}

/// The moves of `play` in SAN. Castling may be written either way.
fn line(mut position: Position, play: &str) -> Result<String, Failure> {
    let mut sans = Vec::new();
    for word in play.split(',').map(str::trim).filter(|word| !word.is_empty()) {
        let found = position.legal_moves().into_iter().find(|&m| position.uci(m) == word || uci(&position, m) == word);
        let illegal = || Failure::bad_request(format!("play: {word:?} is no legal UCI move in {}", position.to_fen()));
        let m = found.ok_or_else(illegal)?;
        sans.push(position.san(m));
        position.play_unchecked(m);
    }
    Ok(sans.join(" "))
}

/// The game of each move that was played only once.
fn lone_games(selection: &Selection, found: &Exploration, moves: &[MoveStats]) -> Result<Vec<(Move, Hit)>> {
    let (mut games, mut missing) = (Vec::new(), Vec::new());
    for stats in moves.iter().filter(|stats| stats.games == 1) {
        match found.top_games.iter().find(|top| top.uci.as_ref() == Some(&stats.uci)) {
            Some(top) => games.push((stats.played, top.game.clone())),
            None => missing.push(stats.played),
        }
    }
    if !missing.is_empty() {
        let mut visits = Vec::new();
        selection.each_visit(&selection.position(), |visit| {
            visits.extend(visit.next.filter(|m| missing.contains(m)).map(|m| (m, visit.id)))
        })?;
        for (m, id) in visits {
            selection.hits(&[id], |hits| {
                games.extend(hits.into_iter().map(|hit| (m, hit)));
                Ok(())
            })?;
        }
    }
    Ok(games)
}

/// Like Lichess, it ignores parameters that it does not know.
pub(super) fn masters(Request { mut params, observer, .. }: Request, database: &Database) -> Answer {
    let (most_moves, most_games) =
        (params.number("moves", 12, usize::MAX)?, params.number("topGames", 15, usize::MAX)?);
    let (fen, play) = (params.take("fen")?, params.take("play")?.unwrap_or_default());
    let filter = params.filter_of(&["since", "until"])?;
    let start = fen.as_ref().map_or(Ok(Position::start(Variant::Chess)), |text| fen::read_query(text, None))?;
    let filter = filter.with_position(start).with("moves", &line(start, &play)?)?;
    let selection = Selection::new(database, &filter, observer)?;
    let (found, position) = (selection.explore(TOP_GAMES)?, selection.position());
    let shown = &found.moves[..most_moves.min(found.moves.len())];
    let lone = lone_games(&selection, &found, shown)?;
    let moves = shown.iter().map(|stats| MastersMove {
        uci: uci(&position, stats.played),
        san: &stats.san,
        average_rating: stats.average_rating.unwrap_or(0),
        white: stats.white,
        draws: stats.draws,
        black: stats.black,
        game: lone.iter().find(|(m, _)| *m == stats.played).map(|(_, hit)| game(hit)),
        opening: &stats.opening,
    });
    // Lichess lists a game under its next move, so one that ends here is left out.
    let top_games = found.top_games.iter().filter_map(|top| {
        let stats = found.moves.iter().find(|stats| top.uci.as_ref() == Some(&stats.uci))?;
        let mut listed = game(&top.game);
        listed["uci"] = uci(&position, stats.played).into();
        Some(listed)
    });
    reply(json!({
        "white": found.white,
        "draws": found.draws,
        "black": found.black,
        "moves": moves.collect::<Vec<_>>(),
        "topGames": top_games.take(most_games).collect::<Vec<_>>(),
        "opening": found.opening,
    }))
}

pub(super) fn pgn(Request { id, .. }: Request, database: &Database) -> Answer {
    let id: GameId = id.parse()?;
    pgn_reply(database.game(id)?.to_pgn(Notation::San))
}
