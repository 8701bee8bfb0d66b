//! Games and moves as JSON, with all that a board needs, so that a client needs no rules.

use serde::Serialize;

use tabiya::game::{Event, Events};
use tabiya::notation::{MoveWriter, move_label};
use tabiya::{Ending, Game, GameId, Move, Notation, Opening, Outcome, Position, Tags, Variant};

/// A legal move, and where it leads.
#[derive(Serialize)]
pub(super) struct MoveView {
    /// `12.` or `12...`
    number: String,
    /// In the notation asked for.
    text: String,
    san: String,
    uci: String,
    /// The squares are `None` for a null move. Castling is told as the king's move.
    from: Option<String>,
    to: Option<String>,
    rook: Option<String>,
    promotion: Option<char>,
    #[serde(flatten)]
    after: PositionView,
}

#[derive(Serialize)]
pub(super) struct PositionView {
    fen: String,
    check: bool,
}

impl PositionView {
    pub(super) fn of(position: &Position) -> PositionView {
        PositionView { fen: position.to_fen(), check: position.is_check() }
    }
}

impl MoveView {
    /// Describes a move, and plays it.
    pub(super) fn play(writer: &mut MoveWriter, m: Move) -> MoveView {
        let before = *writer.position();
        MoveView {
            number: move_label(&before),
            text: writer.play(m),
            san: before.san(m),
            uci: before.uci(m),
            from: (!m.is_null()).then(|| m.from().to_string()),
            to: (!m.is_null()).then(|| m.landing().to_string()),
            rook: m.rook_move().map(|(from, _)| from.to_string()),
            promotion: m.promotion().map(|role| role.char()),
            after: PositionView::of(writer.position()),
        }
    }
}

#[derive(Serialize)]
struct LineView {
    /// Those before the first move.
    comments: Vec<String>,
    moves: Vec<AnnotatedMove>,
}

#[derive(Serialize)]
struct AnnotatedMove {
    #[serde(flatten)]
    played: MoveView,
    nags: Vec<u8>,
    comments: Vec<String>,
    /// Lines in place of this move.
    variations: Vec<LineView>,
}

impl LineView {
    /// Takes the events up to the end of the current line.
    fn of(events: &mut Events<MoveWriter>) -> LineView {
        let mut line = LineView { comments: Vec::new(), moves: Vec::new() };
        while let Some(event) = events.next() {
            match (event, line.moves.last_mut()) {
                (Event::Moves(run), _) => line.moves.extend(run.iter().map(|&m| AnnotatedMove {
                    played: MoveView::play(events.state(), m),
                    nags: Vec::new(),
                    comments: Vec::new(),
                    variations: Vec::new(),
                })),
                (Event::Nag(nag), Some(last)) => last.nags.push(nag),
                (Event::Comment(text), Some(last)) => last.comments.push(text.to_owned()),
                (Event::Comment(text), None) => line.comments.push(text.to_owned()),
                (Event::StartVariation(_), Some(last)) => last.variations.push(LineView::of(events)),
                (Event::EndVariation, _) => break,
                (Event::Nag(_) | Event::StartVariation(_), None) => {}
            }
        }
        line
    }
}

#[derive(Serialize)]
pub(super) struct GameView {
    /// `None` for a game that is not in the database.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<GameId>,
    tags: Tags,
    result: Outcome,
    variant: Variant,
    opening: Option<Opening>,
    ending: Option<Ending>,
    start: PositionView,
    #[serde(flatten)]
    mainline: LineView,
    pgn: String,
    #[serde(rename = "editablePgn")]
    editable_pgn: String,
}

impl GameView {
    pub(super) fn of(id: Option<GameId>, game: &Game, notation: Notation) -> GameView {
        GameView {
            id,
            tags: game.tags().clone(),
            result: game.result(),
            variant: game.variant(),
            opening: game.opening(),
            ending: game.ending(),
            start: PositionView::of(game.start()),
            mainline: LineView::of(&mut game.mainline().events(MoveWriter::new(game.start(), notation))),
            // Whatever is shown, a file to keep should be one that every program reads.
            pgn: game.to_pgn(Notation::San),
            editable_pgn: game.to_editable_pgn(),
        }
    }
}
