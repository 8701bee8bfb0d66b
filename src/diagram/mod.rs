//! A position as a picture.

use crate::game::Shape;
use crate::notation::english_name;
use crate::rules::{Color, Move, Piece, Position, Role, Square, Variant};

/// The pieces, as an SVG file of definitions. The browser's board draws from the same file.
pub const PIECES: &str = include_str!("pieces.svg");

/// The side of a square, in the units of [`PIECES`].
const SIDE: u32 = 100;
const LIGHT: &str = "#eddfc3";
const DARK: &str = "#b18a63";

/// A whole SVG file that shows a position, with the squares of the `last` move and a king in
/// check marked. White is at the bottom, unless `flip`.
pub fn svg(position: &Position, last: Option<Move>, flip: bool) -> String {
    draw(position, last, flip, &[], PIECES.trim_end())
}

/// The same with arrows and coloured squares, for a page that holds [`PIECES`] once for all its diagrams.
pub(crate) fn inline_svg(position: &Position, last: Option<Move>, flip: bool, shapes: &[Shape]) -> String {
    draw(position, last, flip, shapes, "")
}

fn draw(position: &Position, last: Option<Move>, flip: bool, shapes: &[Shape], definitions: &str) -> String {
    let corner = |square: Square| {
        let seen = if flip { square.flip_horizontal() } else { square.flip_vertical() };
        (u32::from(seen.file()) * SIDE, u32::from(seen.rank()) * SIDE)
    };
    let paint = |square: Square, style: &str| {
        let (x, y) = corner(square);
        format!(r#"<rect x="{x}" y="{y}" width="{SIDE}" height="{SIDE}" {style}/>"#)
    };
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 800 800" width="400" height="400" role="img">"#.to_owned(),
        format!("<title>{}</title>", position.to_fen()),
        definitions.to_owned(),
        format!(r#"<rect width="800" height="800" fill="{LIGHT}"/>"#),
    ];
    let dark = format!(r#"fill="{DARK}" shape-rendering="crispEdges""#);
    parts.extend(Square::ALL.into_iter().filter(|square| square.is_dark()).map(|square| paint(square, &dark)));
    for square in last.filter(|m| !m.is_null()).into_iter().flat_map(|m| [m.from(), m.landing()]) {
        parts.push(paint(square, r##"class="last" fill="#e3c93c" fill-opacity=".5""##));
    }
    if let Some((x, y)) = position.king(position.turn()).filter(|_| position.is_check()).map(corner) {
        let (x, y) = (x + SIDE / 2, y + SIDE / 2);
        parts.push(format!(r##"<circle class="check" cx="{x}" cy="{y}" r="48" fill="#d8372a" fill-opacity=".7"/>"##));
    }

    parts.push(r#"<g font-family="sans-serif" font-size="17" font-weight="bold">"#.to_owned());
    for square in Square::ALL {
        let ((x, y), ink) = (corner(square), if square.is_dark() { LIGHT } else { DARK });
        let mut label = |x, y, text: char| parts.push(format!(r#"<text x="{x}" y="{y}" fill="{ink}">{text}</text>"#));
        if x == 0 {
            label(x + 3, y + 20, square.rank().char());
        }
        if y == 7 * SIDE {
            label(x + 84, y + 94, square.file().char());
        }
    }
    parts.push("</g>".to_owned());

    for (square, Piece { color, role }) in position.pieces() {
        let ((x, y), name) = (corner(square), piece_id(role, position.variant()));
        let (fill, ink) = if color == Color::White { ("#fffdf6", "#1d1a17") } else { ("#36322e", "#d9d2c5") };
        parts.push(format!(r##"<use xlink:href="#{name}" x="{x}" y="{y}" fill="{fill}" color="{ink}"/>"##));
    }
    parts.extend(shapes.iter().map(|shape| arrow(shape.color, corner(shape.from), corner(shape.to))));
    parts.join("\n") + "\n</svg>\n"
}

/// An arrow between the squares with these corners, or a ring if they are the same.
fn arrow(color: char, from: (u32, u32), to: (u32, u32)) -> String {
    let ink = match color {
        'R' => "#c42b1c",
        'B' => "#1f5fbf",
        'Y' => "#e68f00",
        _ => "#15781b",
    };
    let (x, y) = (from.0 + SIDE / 2, from.1 + SIDE / 2);
    if from == to {
        return format!(
            r#"<circle cx="{x}" cy="{y}" r="45" fill="none" stroke="{ink}" stroke-width="8" opacity=".75"/>"#
        );
    }
    let (across, down) = (f64::from(to.0) - f64::from(from.0), f64::from(to.1) - f64::from(from.1));
    let (shaft, angle) = (across.hypot(down) - 45.0, down.atan2(across).to_degrees());
    let outline = format!("M25 -8H{shaft:.0}v-17l45 25l-45 25v-17H25Z");
    format!(r#"<path d="{outline}" transform="translate({x} {y}) rotate({angle:.1})" fill="{ink}" opacity=".75"/>"#)
}

/// A piece's id in [`PIECES`].
fn piece_id(role: Role, variant: Variant) -> &'static str {
    match (role, variant) {
        (Role::Queen, Variant::Shatranj) => "ferz",
        (Role::Bishop, Variant::Shatranj) => "alfil",
        _ => english_name(role),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_stand_on_their_squares_from_either_side() {
        let position = Position::from_fen("7k/8/8/8/8/8/1P6/K7 w", Variant::Chess).unwrap();
        let (white, black) = (svg(&position, None, false), svg(&position, None, true));
        assert!(white.contains(r##"#pawn" x="100" y="600" fill="#fffdf6""##), "{white}");
        assert!(white.contains(r##"#king" x="700" y="0" fill="#36322e""##));
        assert!(black.contains(r##"#pawn" x="600" y="100""##));
        assert!(white.contains(&format!(r#"<rect x="0" y="700" width="100" height="100" fill="{DARK}""#)));
        assert_eq!(white.matches("<use ").count(), 3);
        assert!(!white.contains("class="));
    }

    #[test]
    fn the_last_move_and_a_check_are_marked() {
        let before = Position::from_fen("5k2/8/8/8/8/8/8/4K2R w K", Variant::Chess).unwrap();
        let castles = before.parse_move("O-O").unwrap();
        let picture = svg(&before.after(castles), Some(castles), false);
        for x in [400, 600] {
            assert!(picture.contains(&format!(r#"<rect x="{x}" y="700" width="100" height="100" class="last""#)));
        }
        assert!(picture.contains(r#"class="check" cx="550" cy="50""#));
        assert!(!svg(&before, Some(Move::NULL), false).contains("last"));
    }

    #[test]
    fn every_piece_has_a_drawing() {
        for (variant, role) in Variant::ALL.into_iter().flat_map(|variant| Role::ALL.map(|role| (variant, role))) {
            assert!(PIECES.contains(&format!(r#"id="{}""#, piece_id(role, variant))));
        }
        assert_eq!(svg(&Position::start(Variant::Shatranj), None, false).matches("#alfil").count(), 4);
    }
}
