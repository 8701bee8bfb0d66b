//! Ready-made queries for well-known themes. Each is a file in `data/motifs`, whose first line describes it.

use crate::{Error, Result};

/// A query that has a name.
///
/// ```
/// use tabiya::cql::Motif;
///
/// let lucena = Motif::named("Lucena").unwrap();
/// assert!(lucena.query().contains("flipcolor"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motif {
    name: &'static str,
    query: &'static str,
}

macro_rules! motifs {
    ($($name:literal),* $(,)?) => {
        &[$(Motif { name: $name, query: include_str!(concat!("../../../data/motifs/", $name, ".cql")) }),*]
    };
}

impl Motif {
    /// Every motif, in order of name.
    pub const ALL: &[Motif] = motifs![
        "anastasia-mate",
        "arabian-mate",
        "back-rank-mate",
        "bishop-knight-mate",
        "boden-mate",
        "double-bishop-sacrifice",
        "double-check",
        "exchange-sacrifice-c3",
        "greek-gift",
        "hanging-pawns",
        "isolated-queens-pawn",
        "king-walk",
        "lucena",
        "minority-attack",
        "opposite-bishops",
        "opposite-castling",
        "perpetual-check",
        "philidor",
        "queen-sacrifice",
        "royal-fork",
        "skewer",
        "smothered-mate",
        "stalemate-sacrifice",
        "underpromotion",
        "windmill",
    ];

    /// The motif of a name. Case, spaces and punctuation are ignored.
    ///
    /// # Errors
    /// [`Error::Filter`] if there is none, with the names that may have been meant.
    pub fn named(name: &str) -> Result<Motif> {
        let wanted = letters(name);
        Motif::ALL.iter().copied().find(|motif| letters(motif.name) == wanted).ok_or_else(|| {
            let resembles = |known: String| known.contains(&wanted) || strsim::jaro_winkler(&known, &wanted) > 0.88;
            let names = || Motif::ALL.iter().map(|motif| motif.name);
            let advice = match Vec::from_iter(names().filter(|name| resembles(letters(name)))) {
                near if near.is_empty() => format!("there are {}", Vec::from_iter(names()).join(", ")),
                near => format!("did you mean {}?", near.join(" or ")),
            };
            Error::filter("motif", name, format!("there is no such motif; {advice}"))
        })
    }

    /// In lower case, with hyphens between the words.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it finds, in one line.
    pub fn description(self) -> &'static str {
        self.query.lines().next().unwrap_or_default().trim_start_matches("// ")
    }

    /// The text of its query.
    pub fn query(self) -> &'static str {
        self.query
    }
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
