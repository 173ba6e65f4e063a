//! Numbers as people and spreadsheets write them.

/// Whether a cell stands for a missing value.
pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 4
        && ["", "NA", "NaN", "-NaN", "null", "#N/A", "N/A", "<NA>"]
            .iter()
            .any(|m| cell.eq_ignore_ascii_case(m))
}

/// The marks that a file uses within numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
    /// Its cells read either way, as `1,234` does beside `56`; only whole numbers are safe.
    Unclear,
}

impl Notation {
    /// The notation that more of `cells` need. `regional` says that the delimiter hints at decimal commas.
    pub fn of(cells: impl Iterator<Item: AsRef<str>>, regional: bool) -> Self {
        let (mut points, mut commas, mut whole, mut either_comma, mut either_point) = (0, 0, 0, 0, 0);
        for cell in cells {
            let cell = cell.as_ref();
            match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
                (Some(_), None) => points += 1,
                (None, Some(_)) => commas += 1,
                (Some(_), Some(_)) if cell.contains(',') => either_comma += 1,
                (Some(_), Some(_)) if cell.contains('.') => either_point += 1,
                (Some(_), Some(_)) => whole += 1,
                (None, None) => {}
            }
        }
        if points + commas > 0 {
            if commas > points + either_point / 2 { Self::Comma } else { Self::Point }
        } else if whole > 0 && (either_comma > 0 || (regional && either_point > 0)) {
            Self::Unclear
        } else if either_comma > either_point {
            Self::Comma
        } else {
            Self::Point
        }
    }

    /// The number in a cell, which may be infinite.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let (decimal, group) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
            Self::Unclear if cell.contains(['.', ',']) => return None,
            Self::Unclear => ('.', ','),
        };
        let is_group = |mark: char| [group, ' ', '\u{a0}', '\u{202f}', '\'', '’'].contains(&mark);
        if cell.is_ascii() && !cell.contains(|mark| mark == ',' || is_group(mark)) {
            return fast_float2::parse(cell).ok();
        }
        let cell = cell.replace('−', "-");
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
        let groups: Vec<&str> = whole.split(is_group).collect();
        let first = groups[0].trim_start_matches(['-', '+']);
        let grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let point = if cell.contains(decimal) { "." } else { "" };
        (groups.len() == 1 || grouped)
            .then(|| format!("{}{point}{fraction}", groups.concat()).parse().ok())?
    }
}

#[cfg(test)]
mod tests {
    use super::{Notation::*, *};

    #[test]
    fn the_other_cells_settle_what_a_mark_means() {
        assert_eq!(Notation::of(["1,234", "0,5"].iter(), false), Comma);
        assert_eq!(Notation::of(["1,234", "1,234,567"].iter(), false), Point);
        assert_eq!(Notation::of(["1,234", "56"].iter(), false), Unclear);
        assert_eq!(Notation::of(["1.234", "56"].iter(), false), Point);
        assert_eq!(Notation::of(["1.234", "56"].iter(), true), Unclear);
    }

    #[test]
    fn groups_have_three_digits() {
        assert_eq!(Comma.parse("−1.234,5"), Some(-1234.5));
        assert_eq!(Comma.parse("1,5E-03"), Some(0.0015));
        assert_eq!(Point.parse("12 345"), Some(12345.0));
        assert_eq!([Point.parse("1,23"), Point.parse("0,123"), Comma.parse("1.5")], [None; 3]);
    }
}
