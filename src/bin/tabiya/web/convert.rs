//! Reads pasted text, such as a page of an old book.

use serde::Serialize;

use super::Failure;
use super::limits::MoveCount;
use super::route::{Answer, Request, reply};
use super::tree::GameView;
use tabiya::check_cancelled;
use tabiya::{Diagnostic, Notation, ReadOptions, Reader, Record};

/// The most games in one text.
const GAMES: usize = 500;

#[derive(Default, Serialize)]
struct Converted {
    games: Vec<ReadGame>,
    /// Games set aside, and warnings about no game that was read.
    diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
struct ReadGame {
    #[serde(flatten)]
    game: GameView,
    diagnostics: Vec<Diagnostic>,
}

pub(super) fn convert(Request { mut params, text, observer, .. }: Request) -> Answer {
    let mut options = ReadOptions::default();
    options.notation = params.choice("from", Notation::NAMES)?;
    options.repair = params.switch("repair")?.unwrap_or(true);
    let notation = params.notation()?;
    params.finish()?;
    let (mut converted, mut pending, mut moves) = (Converted::default(), Vec::new(), MoveCount::default());
    for record in Reader::open(text.input("text"), &options)? {
        check_cancelled(observer)?;
        match record? {
            Record::Warning(warning) if warning.game.is_some() => pending.push(warning),
            Record::Warning(warning) => converted.diagnostics.push(warning),
            Record::SetAside { diagnostic, .. } => converted.diagnostics.extend(pending.drain(..).chain([diagnostic])),
            Record::Game(_) if converted.games.len() == GAMES => {
                return Err(Failure::too_large(format!("the text has over {GAMES} games; import it as a file")));
            }
            Record::Game(game) => {
                moves.add(game.mainline())?;
                let diagnostics = std::mem::take(&mut pending);
                converted.games.push(ReadGame { game: GameView::of(None, &game, notation), diagnostics });
            }
            _ => {}
        }
    }
    converted.diagnostics.extend(pending);
    reply(converted)
}
