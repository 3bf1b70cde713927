use std::collections::HashMap;

/// How much of a table is examined to find its separator.
const SAMPLE_BYTES: usize = 1 << 16;

/// What stands between a table's cells. A space stands for any run of spaces and tabs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Separator(u8);

pub(super) const SPACES: Separator = Separator(b' ');

impl Separator {
    /// The separator that gives the most rows of one width.
    pub(super) fn of(text: &str) -> Self {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        // Ties go to the last: commas also occur within cells, as decimal marks.
        let marks = b",;\t".map(|mark| (Self(mark), Self(mark).regularity(sample)));
        let best = marks.into_iter().max_by_key(|&(_, rows)| rows);
        match best {
            // Names and titles often hold spaces, so spaces must win by a wide margin.
            Some((mark, rows)) if 2 * rows > SPACES.regularity(sample) => mark,
            _ => SPACES,
        }
    }

    fn regularity(self, sample: &str) -> usize {
        let mut rows_by_width = HashMap::new();
        self.records(sample, |_, cells| {
            if cells.len() > 1 {
                *rows_by_width.entry(cells.len()).or_insert(0) += 1;
            }
        });
        rows_by_width.into_values().max().unwrap_or(0)
    }

    /// Calls `row` with the line and the cells of each row that holds data.
    pub(super) fn split(self, text: &str, mut row: impl FnMut(usize, &[&str])) {
        self.records(text, |line, cells| {
            let filled = cells.iter().rposition(|cell| !cell.is_empty());
            match filled {
                // Files typed by hand mix tabs and spaces.
                _ if self.0 == b'\t' && cells.len() == 1 && cells[0].contains(' ') => {
                    row(line, &cells[0].split_whitespace().collect::<Vec<_>>());
                }
                Some(last) => row(line, &cells[..=last]),
                None => {}
            }
        });
    }

    fn records(self, text: &str, mut record: impl FnMut(usize, &[&str])) {
        let spaced;
        let text = match self {
            SPACES => {
                spaced = text.replace('\t', " ");
                &spaced
            }
            _ => text,
        };
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.0)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut fields = csv::StringRecord::new();
        let has_digit = |cell: &&str| cell.bytes().any(|byte| byte.is_ascii_digit());
        let mut in_preamble = true;
        // Valid UTF-8 in memory, with rows of any width, gives the reader no way to fail.
        while let Ok(true) = reader.read_record(&mut fields) {
            let cells = fields.iter().map(str::trim);
            let mut cells: Vec<&str> = cells.filter(|c| self != SPACES || !c.is_empty()).collect();
            match cells.first().copied().unwrap_or_default() {
                first if first.starts_with("```") => continue,
                first if !first.starts_with('#') => in_preamble = false,
                // A header may be commented out, as TreeTime's is.
                first if in_preamble && first.len() > 1 && !cells.iter().any(has_digit) => {
                    cells[0] = first[1..].trim_start()
                }
                // Not a comment, but a name or a spreadsheet's error such as #N/A.
                first if cells.len() > 1 && first[1..].starts_with(char::is_alphanumeric) => {}
                _ => continue,
            }
            let position = fields.position();
            record(position.map_or(0, |start| line_of(text, start)), &cells);
        }
    }
}

/// The reader counts empty lines as the start of the record that follows them.
fn line_of(text: &str, start: &csv::Position) -> usize {
    let rest = text
        .as_bytes()
        .get(start.byte() as usize..)
        .unwrap_or_default();
    start.line() as usize + rest.iter().take_while(|&&byte| byte == b'\n').count()
}
