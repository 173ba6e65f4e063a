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

/// The cells of one column that are numbers in either notation.
#[derive(Clone, Default)]
struct Doubts {
    /// Cells such as `1,234`.
    commas: usize,
    /// Cells such as `1.234`.
    points: usize,
    has_whole: bool,
    has_hundreds: bool,
}

impl Doubts {
    fn note(&mut self, cell: &str, number: f64) {
        if cell.contains(',') {
            self.commas += 1;
        } else if cell.contains('.') {
            self.points += 1;
        } else {
            self.has_whole = true;
            self.has_hundreds |= (100.0..1000.0).contains(&number.abs());
        }
    }
}

impl Notation {
    /// The notation that more of `cells` need; each comes with its column. `regional` says that the
    /// delimiter hints at decimal commas.
    pub fn of(cells: impl Iterator<Item = (usize, impl AsRef<str>)>, regional: bool) -> Self {
        let (mut points, mut commas) = (0, 0);
        let mut columns: Vec<Doubts> = Vec::new();
        for (column, cell) in cells {
            let cell = cell.as_ref();
            columns.resize(columns.len().max(column + 1), Doubts::default());
            match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
                (Some(_), None) => points += 1,
                (None, Some(_)) => commas += 1,
                (Some(number), Some(_)) => columns[column].note(cell, number),
                (None, None) => {}
            }
        }
        let total = |count: fn(&Doubts) -> usize| columns.iter().map(count).sum::<usize>();
        if points + commas > 0 {
            return if commas > points + total(|column| column.points) / 2 {
                Self::Comma
            } else {
                Self::Point
            };
        }
        // Decimals of a fixed length never stand beside whole numbers, and trimmed ones are sometimes shorter.
        const CONVINCING: usize = 100;
        let beside_hundreds =
            |count: fn(&Doubts) -> usize| columns.iter().filter(|c| c.has_hundreds).map(count).sum::<usize>();
        let is_mixed =
            |column: &Doubts| column.has_whole && (column.commas > 0 || (regional && column.points > 0));
        match (beside_hundreds(|column| column.commas), beside_hundreds(|column| column.points)) {
            (CONVINCING.., 0) => Self::Point,
            (0, CONVINCING..) => Self::Comma,
            (0, 0) if !columns.iter().any(is_mixed) => {
                if total(|column| column.commas) > total(|column| column.points) {
                    Self::Comma
                } else {
                    Self::Point
                }
            }
            _ => Self::Unclear,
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
        if !cell.starts_with(|first: char| first.is_ascii_digit() || "+-−.,".contains(first)) {
            return None;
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
        let of = |cells: &[&str], regional| Notation::of(cells.iter().map(|cell| (0, cell)), regional);
        assert_eq!(of(&["1,234", "0,5"], false), Comma);
        assert_eq!(of(&["1,234", "1,234,567"], false), Point);
        assert_eq!(of(&["1,234", "56"], false), Unclear);
        assert_eq!(of(&["1.234", "56"], false), Point);
        assert_eq!([of(&["1.234", "56"], true), of(&["1.234", "567"], false)], [Unclear; 2]);
        assert_eq!(of(&["1,234", "567"].repeat(100), false), Point);
        assert_eq!(Notation::of([(0, "567"), (1, "1.234")].into_iter(), true), Point);
    }

    #[test]
    fn groups_have_three_digits() {
        assert_eq!(Comma.parse("−1.234,5"), Some(-1234.5));
        assert_eq!(Comma.parse("1,5E-03"), Some(0.0015));
        assert_eq!(Point.parse("12 345"), Some(12345.0));
        assert_eq!([Point.parse("1,23"), Point.parse("0,123"), Comma.parse("1.5")], [None; 3]);
    }
}
