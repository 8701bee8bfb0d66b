//! The pieces of a shatranj position, as its players spoke of them.

use serde::Serialize;

use crate::notation::old_name;
use crate::rules::{Bitboard, Color, Position, Role, Variant};

/// One side's pieces of one kind.
#[derive(Debug, Serialize)]
pub struct PieceGroup {
    /// `White` or `Black`.
    pub side: &'static str,
    /// The old name of the kind, such as `Rukh`.
    pub name: &'static str,
    /// Where they stand.
    pub squares: Vec<String>,
}

pub(super) fn side_name(color: Color) -> &'static str {
    color.fold_wb("White", "Black")
}

pub(super) fn square_names(squares: Bitboard) -> Vec<String> {
    squares.into_iter().map(|square| square.to_string()).collect()
}

impl PieceGroup {
    /// White's and then Black's, from the Shāh down. `None` outside shatranj.
    pub fn of(position: &Position) -> Option<Vec<PieceGroup>> {
        let kinds = Color::ALL.into_iter().flat_map(|color| Role::ALL.into_iter().rev().map(move |role| (color, role)));
        let groups = kinds.map(|(color, role)| PieceGroup {
            side: side_name(color),
            name: old_name(role),
            squares: square_names(position.by_piece(color, role)),
        });
        (position.variant() == Variant::Shatranj).then(|| groups.filter(|group| !group.squares.is_empty()).collect())
    }
}

/// The squares of both sides' firzāns, in at most two groups. Those of a group are concordant:
/// they keep to squares of one colour, and can meet. `None` outside shatranj.
pub fn concordant_firzans(position: &Position) -> Option<Vec<Vec<String>>> {
    let groups = [Bitboard::DARK_SQUARES, Bitboard::LIGHT_SQUARES].map(|colour| position.by_role(Role::Queen) & colour);
    (position.variant() == Variant::Shatranj)
        .then(|| groups.into_iter().filter(|group| group.any()).map(square_names).collect())
}
