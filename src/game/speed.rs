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

    /// Reads the first period of `40/7200:3600`, `300+3` or `*180` (the standard, section 9.6.1).
    fn from_time_control(text: &str) -> Option<Speed> {
        let period = text.split(':').next()?.rsplit(['/', '*']).next()?;
        let (base, increment) = period.split_once('+').unwrap_or((period, "0"));
        let seconds = base.trim().parse::<f64>().ok()? + 40.0 * increment.trim().parse::<f64>().ok()?;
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
        ] {
            assert_eq!(Speed::from_time_control(text), speed, "{text}");
        }
        assert_eq!(Speed::from_event("World Blitz 2014"), Some(Speed::Blitz));
        assert_eq!(Speed::from_event("Grand Rapids Open"), None);
    }
}
