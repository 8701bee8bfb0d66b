//! The speed of a game, from its time control.

use super::Tags;

/// Lichess's classes, by the time that a game of forty moves allows each player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Speed {
    UltraBullet = 1,
    Bullet = 2,
    Blitz = 3,
    Rapid = 4,
    Classical = 5,
    Correspondence = 6,
}

impl Speed {
    /// In the order of their numbers, which are file format.
    pub(crate) const ALL: [Speed; 6] =
        [Speed::UltraBullet, Speed::Bullet, Speed::Blitz, Speed::Rapid, Speed::Classical, Speed::Correspondence];

    pub(crate) fn name(self) -> &'static str {
        ["ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence"][self as usize - 1]
    }

    /// From `TimeControl`, or failing that from a word in `Event`, as in "World Blitz 2014".
    pub(crate) fn of(tags: &Tags) -> Option<Speed> {
        let from_clock = tags.get("TimeControl").and_then(Speed::from_time_control);
        from_clock.or_else(|| Speed::from_event(tags.get("Event")?))
    }

    fn from_time_control(text: &str) -> Option<Speed> {
        let seconds = standard_seconds(text).or_else(|| clock_seconds(text)).or_else(|| worded_seconds(text))?;
        Some(match seconds as u64 {
            0 => return None,
            1..30 => Speed::UltraBullet,
            30..180 => Speed::Bullet,
            180..480 => Speed::Blitz,
            480..1500 => Speed::Rapid,
            1500..86_400 => Speed::Classical,
            _ => Speed::Correspondence,
        })
    }

    fn from_event(event: &str) -> Option<Speed> {
        let mut words = event.as_bytes().split(|b| !b.is_ascii_alphabetic());
        words.find_map(|word| Speed::ALL.into_iter().find(|speed| word.eq_ignore_ascii_case(speed.name().as_bytes())))
    }
}

/// The first period of `40/7200:3600`, `300+3` or `*180` (the standard, section 9.6.1).
fn standard_seconds(text: &str) -> Option<f64> {
    let (period, later) = text.split_once(':').unwrap_or((text, ""));
    // Only a period with a number of moves has another after it; `5:00` is a clock's reading.
    if !text.bytes().all(|b| b.is_ascii_digit() || b"/+:*. ".contains(&b)) || period.len() < 3 && !later.is_empty() {
        return None;
    }
    let period = period.rsplit(['/', '*']).next()?;
    let (base, increment) = period.split_once('+').unwrap_or((period, "0"));
    Some(base.trim().parse::<f64>().ok()? + 40.0 * increment.trim().parse::<f64>().ok()?)
}

/// `1:30:00+30`, or `5:00+3`. In `1:30+30` only the long increment shows hours, and `2:00` has no one reading.
fn clock_seconds(text: &str) -> Option<f64> {
    let reading = |text: &str| {
        let text = text.trim().trim_end_matches([' ', 's', 'e', 'c']);
        text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + f64::from(part.parse::<u16>().ok()?)))
    };
    let (base, increment) = text.split_once('+').map_or((text, None), |(base, rest)| (base, Some(rest)));
    let (seconds, per_move) = (reading(base)?, increment.map_or(Some(0.0), reading)?);
    match base.matches(':').count() {
        1 if seconds < 180.0 => increment.map(|_| seconds * if per_move < 10.0 { 1.0 } else { 60.0 } + 40.0 * per_move),
        1 | 2 => Some(seconds + 40.0 * per_move),
        _ => None,
    }
}

/// The seconds in the unit that some text starts with.
fn unit(text: &str) -> Option<f64> {
    let word = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
    Some(match word {
        _ if text.starts_with(['"', '″', '”'])
            || text.starts_with("''")
            || word == "s"
            || is_any(&["sec", "sek", "seg"]) =>
        {
            1.0
        }
        _ if text.starts_with(['\'', '′', '’']) || matches!(word, "m" | "mn") || is_any(&["min"]) => 60.0,
        _ if word == "h" || is_any(&["hr", "hour", "hora", "heure", "std", "stunde"]) => 3600.0,
        _ if is_any(&["day", "tag", "jour", "día", "dia"]) => 86_400.0,
        _ => return None,
    })
}

/// `90 min + 30 sec`, `40 moves in 2 hours`, `10 s per move`, `2700d5`, `5|3`, or the US form `G/90;d5`.
fn worded_seconds(text: &str) -> Option<f64> {
    let text = text.to_lowercase();
    let is_digit = |c: char| c.is_ascii_digit();
    let counts_moves = |text: &str| ["mov", "züg", "zug", "coup", "jugada"].iter().any(|word| text.starts_with(word));
    let bare_unit = if text.contains('|') || text.contains("sd") || text.starts_with('g') { 60.0 } else { 1.0 };
    // The time for the game, and the unit of its last part.
    let mut base: Option<(f64, f64)> = None;
    let (mut before, mut rest) = text.split_at(text.find(is_digit)?);
    let mut is_first_period = true;
    while !rest.is_empty() {
        let digits = rest.find(|c| !is_digit(c) && c != '.').unwrap_or(rest.len());
        let number: f64 = rest[..digits].trim_end_matches('.').parse().ok()?;
        let (between, next) = rest[digits..].split_at(rest[digits..].find(is_digit).unwrap_or(rest.len() - digits));
        let after = between.trim_start();
        let is_per_move = ["per move", "/move", "a move", "pro zug"].iter().any(|words| after.contains(words));
        let is_added = before.contains(['+', '|'])
            || before.trim_end_matches([' ', '/']).ends_with('d')
            || before.contains("inc")
            || before.contains("delay");
        match (base, unit(after)) {
            (None, None) if counts_moves(after) || after == "/" => {}
            (None, Some(unit)) if is_per_move => return Some(40.0 * number * unit),
            (None, Some(unit)) => base = Some((number * unit, unit)),
            // A bare number is a time only in a form that says how it is counted.
            (None, None) if bare_unit > 1.0 || matches!(after.trim_end(), "d" | "b" | "+" | "+d" | "delay") => {
                base = Some((number * bare_unit, 1.0));
            }
            (None, None) => return None,
            (Some((seconds, _)), Some(1.0)) if is_added || is_per_move || before.contains([',', '/', ';']) => {
                return Some(seconds + 40.0 * number);
            }
            (Some((seconds, _)), None) if is_added && !before.contains("sd") && !counts_moves(after) => {
                return Some(seconds + 40.0 * number);
            }
            // `1h 30m`
            (Some((seconds, larger)), unit)
                if is_first_period
                    && larger > unit.unwrap_or(60.0)
                    && before.split_whitespace().count() == 1
                    && !before.contains(['+', '/', ',']) =>
            {
                base = Some((seconds + number * unit.unwrap_or(60.0), 1.0));
            }
            _ => is_first_period = false,
        }
        (before, rest) = (between, next);
    }
    base.map(|(seconds, _)| seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_controls() {
        for (text, speed) in [
            ("15+0", Some(Speed::UltraBullet)),
            ("120+1", Some(Speed::Bullet)),
            ("180", Some(Speed::Blitz)),
            ("300+5", Some(Speed::Rapid)),
            ("40/7200:3600", Some(Speed::Classical)),
            ("1/259200", Some(Speed::Correspondence)),
            ("-", None),
            ("inf", None),
            ("2:00", None),
            ("Round 3", None),
            ("90 min + 30 sec", Some(Speed::Classical)),
            ("15 min. + 10 s. per move", Some(Speed::Rapid)),
            ("3 minutes, 2 seconds increment", Some(Speed::Blitz)),
            ("1'+0\"", Some(Speed::Bullet)),
            ("5m+5s", Some(Speed::Rapid)),
            ("1h30m", Some(Speed::Classical)),
            ("2 min 30 s", Some(Speed::Bullet)),
            ("40 moves in 2 hours", Some(Speed::Classical)),
            ("90min/40+30min+30s/move", Some(Speed::Classical)),
            ("10 seconds per move", Some(Speed::Blitz)),
            ("3 days per move", Some(Speed::Correspondence)),
            ("1:30:00+30", Some(Speed::Classical)),
            ("1:30+30", Some(Speed::Classical)),
            ("5:00+3", Some(Speed::Blitz)),
            ("2700d5", Some(Speed::Classical)),
            ("120d2", Some(Speed::Blitz)),
            ("G/5;d0", Some(Speed::Blitz)),
            ("G/25 d5", Some(Speed::Classical)),
            ("40/120, SD/30", Some(Speed::Classical)),
            ("3|2", Some(Speed::Blitz)),
        ] {
            assert_eq!(Speed::from_time_control(text), speed, "{text}");
        }
        assert_eq!(Speed::from_event("World Blitz 2014"), Some(Speed::Blitz));
        assert_eq!(Speed::from_event("Grand Rapids Open"), None);
    }
}
