//! Puzzles as JSON, as EPD and as a handout. For PGN there is [`Puzzle::to_game`].

use maud::html;
use serde::{Serialize, Serializer};

use super::Puzzle;
use crate::formats::write::{epd_string, html};
use crate::game::{Game, GameId, Line};
use crate::notation::{MoveWriter, Notation};
use crate::rules::Variant;

#[derive(Serialize)]
struct JsonPuzzle<'a> {
    fen: String,
    variant: Variant,
    solution: Vec<String>,
    san: Vec<String>,
    eval: String,
    played: String,
    times: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<GameId>,
    game: u64,
    ply: usize,
    tags: &'a crate::game::Tags,
}

/// `solution` has the moves in UCI, and `san` and `played` in SAN.
impl Serialize for Puzzle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = JsonPuzzle {
            fen: self.position.to_fen(),
            variant: self.position.variant(),
            solution: self.solution_in(Notation::Uci),
            san: self.solution_in(Notation::San),
            eval: self.score.to_string(),
            played: self.position.san(self.played),
            times: self.times,
            id: self.id,
            game: self.number,
            ply: self.ply,
            tags: &self.tags,
        };
        json.serialize(serializer)
    }
}

impl Puzzle {
    fn solution_in(&self, notation: Notation) -> Vec<String> {
        let mut writer = MoveWriter::new(&self.position, notation);
        self.solution.iter().map(|&m| writer.play(m)).collect()
    }

    /// A line of EPD, with the best move as `bm` and the game's as `am`. `None` for shatranj, which
    /// would be read as chess.
    pub fn to_epd(&self) -> Option<String> {
        let (moves, played) = (self.solution_in(Notation::San), self.position.san(self.played));
        let (title, line) = (epd_string(&self.tags.title().unwrap_or_default()), moves.join(" "));
        let Puzzle { position, number, ply, .. } = self;
        (position.variant() != Variant::Shatranj).then(|| {
            format!(
                "{} am {played}; bm {}; c0 \"{title}\"; id \"{number}.{ply}\"; pv {line};",
                position.to_epd(),
                moves[0]
            )
        })
    }
}

/// One self-contained page to print: each puzzle from the solver's side, and then the solutions.
pub fn handout(puzzles: &[Puzzle], notation: Notation) -> String {
    let games: Vec<Game> = puzzles.iter().map(Puzzle::to_game).collect();
    let numbered = |game: &Game, line: &Line| MoveWriter::new(game.start(), notation).numbered(line.moves());
    let body = html! {
        h1 { "Find the best move" }
        div.puzzles {
            @for (number, game) in (1..).zip(&games) {
                @let turn = game.start().turn();
                @let caption = html! {
                    b { (number) ". " (turn.fold_wb("White", "Black")) " to move" }
                    small { (game.tags().title().unwrap_or_default()) }
                };
                @for start in game.walk().take(1) { (html::figure(&start, turn.is_black(), caption.clone())) }
            }
        }
        section.solutions {
            h1 { "Solutions" }
            ol {
                @for (puzzle, game) in puzzles.iter().zip(&games) {
                    li {
                        b { (numbered(game, game.mainline())) } " (" (puzzle.score) "). "
                        "The game went " (numbered(game, &Line::from_moves(vec![puzzle.played]))) "? "
                        @if puzzle.times > 1 { "This position went wrong in " (puzzle.times) " games. " }
                        small { (html::occasion(game)) }
                    }
                }
            }
        }
    };
    html::page("Puzzles", body)
}
