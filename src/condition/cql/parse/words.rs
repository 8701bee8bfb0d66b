//! CQL's vocabulary.

use crate::condition::cql::geometry::Directions;

/// The words that start a filter, but for the directions.
const FILTERS: &str = "abs between black btm castle check comment connectedpawns countmoves currentmove \
    currentposition child dark date doubledpawns eco elo enpassant event eventdate false fen file find flip flipcolor \
    fliphorizontal flipvertical if initial initialposition isolatedpawns legal light line mate max min move movenumber \
    not notransform nullmove o-o o-o-o parent passedpawns path piece pin player ply position power rank ray result \
    reversecolor rotate90 shift shifthorizontal shiftvertical sidetomove site sort square stalemate tag terminal true \
    white wtm xray year";

/// The words that only continue a filter.
const CONNECTIVES: &str = "and attackedby attacks else in or then";

/// The words that mean something after `move`, `pin`, `line` and the like. Elsewhere they may name variables.
const PARAMETERS: &str = "all capture count firstmatch lastposition nestban null previous promote quiet singlecolor \
    through";

const UNSUPPORTED: &str = "ancestor ascii assert atomic colortype consecutivemoves currenttransform depth descendant \
    dictionary distance echo enpassantsquare focus from function gamenumber hascomment hhdb idealmate idealstalemate \
    indexof int isbound isunbound keepallbest lastgamenumber lca local loop lowercase mainline makesquare message \
    modelmate modelstalemate originalcomment pathcount pathcountunfocused pathlastposition pathstart persistent \
    pieceid piecename piecepath positionid primary pseudolegal puremate purestalemate readfile removecomment rotate45 \
    secondary settag similarposition sqrt str title to try type typename unbind uppercase variation verbose \
    virtualmainline while writefile ~~ |= &= [<] [>] [<=] [>=] \\";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

pub(super) fn is_connective(word: &str) -> bool {
    is_among(CONNECTIVES, word)
}

pub(super) fn is_parameter(word: &str) -> bool {
    is_among(PARAMETERS, word)
}

pub(super) fn is_unsupported(word: &str) -> bool {
    is_among(UNSUPPORTED, word)
}

/// Whether a word cannot name a variable.
pub(super) fn is_reserved(word: &str) -> bool {
    is_among(FILTERS, word) || is_connective(word) || Directions::named(word).is_some()
}

pub(super) fn known<'a>() -> impl Iterator<Item = &'a str> {
    let lists = [FILTERS, CONNECTIVES, PARAMETERS].into_iter().flat_map(|list| list.split(' '));
    lists.chain(Directions::NAMES.map(|(name, _)| name))
}

/// The candidate that a word is most likely a slip for.
pub(super) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_ascii_lowercase();
    match word.as_str() {
        "checkmate" => return Some("mate"),
        "attacked" => return Some("attackedby"),
        _ => {}
    }
    let distances = candidates
        .into_iter()
        .filter(|known| known.len().abs_diff(word.len()) <= 3)
        .map(|known| (strsim::osa_distance(&word, &known.to_ascii_lowercase()), known));
    distances
        .min_by_key(|(distance, _)| *distance)
        .filter(|(distance, _)| 3 * distance <= word.len())
        .map(|near| near.1)
}
