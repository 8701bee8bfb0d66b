//! Reads pasted text, such as a page of an old book.

use std::io::Cursor;

use axum::extract::rejection::StringRejection;
use axum::http::StatusCode;
use serde::Serialize;

use super::Failure;
use super::api::{Answer, reply};
use super::params::Params;
use super::pool::blocking;
use super::tree::GameView;
use tabiya::check_cancelled;
use tabiya::{Diagnostic, Error, Input, Notation, ReadOptions, Reader, Record};

/// Room for a whole book.
pub(super) const TEXT_BYTES: usize = 2 << 20;
/// An answer is some fifty times the size of its moves' text, so the games are capped as well.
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

pub(super) async fn convert(mut params: Params, text: Result<String, StringRejection>) -> Answer {
    let text = text.map_err(|refusal| match refusal.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            Failure::new(status, format!("the text is over {} MiB; use `tabiya convert`", TEXT_BYTES >> 20))
        }
        status => Failure::new(status, refusal.body_text()),
    })?;
    let mut options = ReadOptions::default();
    options.notation = params.choice("from", Notation::NAMES)?;
    options.repair = params.switch("repair")?.unwrap_or(true);
    options.encoding = None;
    let notation = params.notation()?;
    params.finish()?;
    blocking(move |observer| {
        // Behind a byte order mark nothing is taken for an archive, which could unpack past the cap.
        let text = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
        let (mut converted, mut pending) = (Converted::default(), Vec::new());
        for record in Reader::open(Input::named_stream("text", Cursor::new(text)), &options)? {
            check_cancelled(observer)?;
            match record? {
                Record::Warning(warning) if warning.game.is_some() => pending.push(warning),
                Record::Warning(warning) => converted.diagnostics.push(warning),
                Record::SetAside { diagnostic, .. } => {
                    converted.diagnostics.extend(pending.drain(..).chain([diagnostic]))
                }
                Record::Game(_) if converted.games.len() == GAMES => {
                    return Err(Error::Invalid(format!("the text has over {GAMES} games; use `tabiya convert`")));
                }
                Record::Game(game) => converted.games.push(ReadGame {
                    game: GameView::of(None, &game, notation),
                    diagnostics: std::mem::take(&mut pending),
                }),
                _ => {}
            }
        }
        converted.diagnostics.extend(pending);
        reply(converted)
    })
    .await
}
