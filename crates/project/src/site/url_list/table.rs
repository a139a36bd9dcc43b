//! Whether a list is a table, and its cells. An address may hold any of the separators but the tab.

use pageglass_model::Failure;

use super::columns::is_heading;
use super::{Setting, has_ending, is_address, quote, unquoted};

const SEPARATORS: [u8; 4] = *b"\t;,|";
const PAGE_ENDINGS: [&str; 5] = ["html", "htm", "php", "aspx", "jsp"];

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    is_quoted: bool,
    has_open_quote: bool,
}

pub struct Table {
    pub separator: char,
    /// None of them is empty.
    pub rows: Vec<Row>,
}

impl Row {
    pub fn has_address(&self) -> bool {
        self.cells.iter().any(|cell| is_address(cell))
    }

    pub fn is_header(&self) -> bool {
        !self.has_address() && self.cells.iter().any(|cell| is_heading(cell))
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// How a line that has a separator reads.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reading {
    Address,
    /// Columns, if all the other lines have the separator too.
    Either,
    /// Words, or the end of an address, stand at the separator.
    LikelyColumns,
    Columns,
}

impl Table {
    /// None for one target a line.
    pub fn of(lines: &[&str], setting: &Setting) -> Result<Option<Self>, Failure> {
        let text = lines.join("\n");
        let header_width = |table: &Self| {
            let header = table.header()?;
            let is_split =
                |row: &Row| row.cells.len() > 1 && row.cells.iter().any(|cell| setting.is_target(cell));
            table.rows[header..].iter().any(is_split).then(|| table.rows[header].cells.len())
        };
        let tables = SEPARATORS.map(|separator| Self::split(&text, separator));
        let headed = tables.into_iter().filter_map(|table| Some((header_width(&table)?, table)));
        match headed.rev().max_by_key(|(width, _)| *width) {
            Some((2.., table)) => table.checked().map(Some),
            _ => Self::without_header(lines, setting)?
                .map(|mark| Self::split(&text, mark).checked())
                .transpose(),
        }
    }

    /// Of the first rows that read as one, the last: a title may name addresses too.
    pub fn header(&self) -> Option<usize> {
        let first = self.rows.iter().position(Row::is_header)?;
        let above_data = self.rows.iter().enumerate().skip(first).take_while(|(_, row)| !row.has_address());
        above_data.filter(|(_, row)| row.is_header()).map(|(index, _)| index).last()
    }

    /// The separator, if the lines show that they have one.
    fn without_header(lines: &[&str], setting: &Setting) -> Result<Option<u8>, Failure> {
        let code: Vec<&str> = lines.iter().map(|line| setting.without_comment(line).trim()).collect();
        let (text, mut doubt) = (code.join("\n"), None);
        let is_one_column =
            code.iter().any(|line| is_heading(unquoted(line)) && !line.contains([',', ';', '|', '\t']));
        for separator in SEPARATORS {
            let table = Self::split(&text, separator);
            let is_file = |row: &Row| code.get(row.line - 1).is_some_and(|line| (setting.is_on_disk)(line));
            let rows: Vec<&Row> =
                table.rows.iter().filter(|row| row.has_address() && !is_file(row)).collect();
            let readings: Vec<Reading> = rows.iter().map(|row| table.reading(row)).collect();
            let is_in_all = rows.iter().all(|row| row.cells.len() > 1);
            let least = match (is_in_all, rows.len()) {
                (true, 2..) if !is_one_column => Reading::Either,
                _ => Reading::LikelyColumns,
            };
            let Some(first) = readings.iter().position(|reading| *reading >= least) else { continue };
            if readings.contains(&Reading::Columns) || (setting.is_export && is_in_all && !is_one_column) {
                return Ok(Some(separator));
            }
            doubt.get_or_insert((rows[first].line, table.separator));
        }
        let Some((line, separator)) = doubt else { return Ok(None) };
        let written = quote(code.get(line - 1).unwrap_or(&""));
        Err(Failure::new(
            format!("line {line}, {written}, is an address with {separator:?} in it, or several columns"),
            format!("Put each such address in quotes, or add a header such as `url{separator}title`."),
        ))
    }

    fn reading(&self, row: &Row) -> Reading {
        let [head, rest @ ..] = &row.cells[..] else { return Reading::Address };
        let Some(next) = rest.iter().find(|cell| !cell.is_empty()) else { return Reading::Address };
        if self.separator == '\t' || row.is_quoted || !is_address(head) {
            return Reading::Columns;
        }
        // Such as `;jsessionid=1`.
        if self.separator == ';' && next.split([',', '|', ' ']).next().is_some_and(|word| word.contains('='))
        {
            return Reading::Address;
        }
        let has_words = rest.iter().any(|cell| cell.contains(' '));
        let is_capital = next.starts_with(char::is_uppercase);
        if head.contains(['?', '#']) {
            return if has_words || is_capital { Reading::Either } else { Reading::Address };
        }
        let is_host = !head.rsplit("://").next().unwrap_or_default().contains('/');
        if has_words || next.contains("://") {
            Reading::Columns
        } else if is_host || head.ends_with('/') || has_ending(head, &PAGE_ENDINGS) {
            Reading::LikelyColumns
        } else {
            Reading::Either
        }
    }

    fn split(text: &str, separator: u8) -> Self {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let (mut rows, mut record, mut start, mut line) = (Vec::new(), csv::StringRecord::new(), 0, 1);
        // Text in memory, with rows of any length, gives no error.
        while reader.read_record(&mut record).unwrap_or(false) {
            let end = reader.position().byte() as usize;
            let read = text.get(start..end).unwrap_or_default();
            let written = read.trim_start_matches('\n');
            let row = Row {
                line: line + read.len() - written.len(),
                cells: record.iter().map(|cell| unquoted(cell).to_owned()).collect(),
                is_quoted: written.starts_with('"'),
                has_open_quote: written.trim_end().contains('\n') && written.matches('"').count() % 2 == 1,
            };
            (start, line) = (end, line + read.matches('\n').count());
            rows.extend(row.cells.iter().any(|cell| !cell.is_empty()).then_some(row));
        }
        Self { separator: separator.into(), rows }
    }

    /// A quote that is left open would swallow the rows below it.
    fn checked(self) -> Result<Self, Failure> {
        match self.rows.iter().find(|row| row.has_open_quote) {
            Some(row) => Err(Failure::new(
                format!("line {} opens a quote and does not close it", row.line),
                "Close it.",
            )),
            None => Ok(self),
        }
    }
}
