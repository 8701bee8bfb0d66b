//! Typical plans as text.

use std::io::{Result, Write};

use crate::cli::output::Output;
use crate::cli::table::{Table, number, optional, percent, result_bar};
use tabiya::query::Plans;
use tabiya::rules::{Color, Role};

const PIECES: [(Role, &str); 6] = [
    (Role::Pawn, "Pawns"),
    (Role::Knight, "Knights"),
    (Role::Bishop, "Bishops"),
    (Role::Rook, "Rooks"),
    (Role::Queen, "Queen"),
    (Role::King, "King"),
];

/// A table for each side, with its `lines` most played moves under their pieces.
pub(super) fn print(out: &mut Output, found: &Plans, lines: usize) -> Result<()> {
    for (side, name) in [(Color::White, "White"), (Color::Black, "Black")] {
        let listed: Vec<_> = found.plans.iter().filter(|plan| plan.side == side).take(lines).collect();
        let mut table = Table::new(&[name, "Move", ">Games", ">Share", "Results", &format!(">{name} scores")]);
        for (role, pieces) in PIECES {
            for (place, plan) in listed.iter().filter(|plan| plan.piece == role).enumerate() {
                let figures = &plan.figures;
                table.row([
                    optional((place == 0).then_some(pieces)),
                    plan.text.clone(),
                    number(figures.games),
                    percent(figures.share),
                    result_bar([figures.white, figures.draws, figures.black], 16),
                    optional(figures.score.map(percent)),
                ]);
            }
        }
        if !listed.is_empty() {
            writeln!(out)?;
        }
        table.print(out)?;
    }
    Ok(())
}
