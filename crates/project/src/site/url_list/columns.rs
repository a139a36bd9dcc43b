//! Which column of a table has the pages.

use pageglass_model::Failure;

use super::table::{Row, Table};
use super::{Setting, UrlList, is_address, quote};

/// The surest first.
const HEADINGS: [&[&str]; 2] = [
    &["url", "uri", "address", "addresses", "adresse", "loc", "link", "href"],
    &["page", "path", "route", "target", "site", "website"],
];

/// 0 for the surest. `Page URL` comes after `URL`, and before `Page`.
fn rank(cell: &str) -> Option<usize> {
    let cell = cell.to_lowercase();
    let words: Vec<&str> = cell.split([' ', '_', '-', ':']).filter(|word| !word.is_empty()).collect();
    let is_in = |names: &[&str], word: &str| {
        names.iter().any(|name| [word, word.trim_end_matches('s')].contains(name))
    };
    match words[..] {
        [word] if is_in(HEADINGS[0], word) => Some(0),
        [_, _] | [_, _, _] if words.iter().any(|word| is_in(&HEADINGS[0][..3], word)) => Some(1),
        [word] if is_in(HEADINGS[1], word) => Some(2),
        _ => None,
    }
}

pub fn is_heading(cell: &str) -> bool {
    !cell.contains('/') && rank(cell).is_some()
}

pub fn addresses(table: &Table, setting: &Setting) -> Result<UrlList, Failure> {
    let header = table.header();
    let start = header.map(|index| index + 1).or_else(|| table.rows.iter().position(Row::has_address));
    let (above, rows) = table.rows.split_at(start.unwrap_or_default());
    let header = header.map(|index| &table.rows[index]);
    let is_header_again = |row: &&Row| above.last().is_some_and(|last| last.cells == row.cells);
    let rows: Vec<&Row> = rows.iter().filter(|row| !is_header_again(row)).collect();
    let column = choose(header, &rows, setting)?;
    if let Some(row) = above.iter().find(|row| is_address(row.cell(column))) {
        let error =
            format!("line {} has an address, {}, above the header", row.line, quote(row.cell(column)));
        return Err(Failure::new(error, "Move it below the header, or put `#` before the line."));
    }
    let width = header.map_or_else(|| usual_width(&rows), |header| header.cells.len());
    let mut list = UrlList::default();
    if header.is_none() {
        list.title = above.iter().map(|row| row.cells.join(" ").trim().to_owned()).collect();
    }
    for row in rows {
        let (cell, line, separator) = (row.cell(column), row.line, table.separator);
        if separator != '\t' && row.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(Failure::new(
                format!("line {line} has {} columns, and the table has {width}", row.cells.len()),
                format!("Put quotes around a cell that has {separator:?} in it."),
            ));
        }
        let is_several = cell.contains('\n') || cell.split(' ').skip(1).any(|word| word.contains("://"));
        if setting.is_target(cell) && !is_several {
            list.targets.push(cell.into());
        } else if !cell.is_empty() || row.has_address() {
            return Err(Failure::new(
                format!(
                    "line {line} has {} in column {}, where one address belongs",
                    quote(cell),
                    column + 1
                ),
                "Correct it, or put `#` before the line.",
            ));
        }
    }
    Ok(list)
}

/// The first row's, unless more rows have another.
fn usual_width(rows: &[&Row]) -> usize {
    let mut counts = std::collections::BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(row.cells.len()).or_insert(0) += 1);
    rows.iter().rev().map(|row| row.cells.len()).max_by_key(|width| counts[width]).unwrap_or_default()
}

fn choose(header: Option<&Row>, rows: &[&Row], setting: &Setting) -> Result<usize, Failure> {
    let heading = |column: usize| header.map_or("", |header| header.cell(column));
    let standing = |column: usize| {
        let cells = || rows.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty());
        let has_mostly =
            |test: &dyn Fn(&str) -> bool| 2 * cells().filter(|cell| test(cell)).count() > cells().count();
        match rank(heading(column)) {
            Some(0) if cells().any(|cell| setting.is_target(cell)) => Some(0),
            Some(rank) if has_mostly(&|cell| setting.is_target(cell)) => Some(rank),
            _ => has_mostly(&is_address).then_some(usize::MAX),
        }
    };
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
    let standings: Vec<Option<usize>> = (0..width).map(standing).collect();
    let best = standings.iter().flatten().min();
    let chosen: Vec<usize> =
        (0..width).filter(|&column| best.is_some() && standings[column].as_ref() == best).collect();
    let name = |column: usize| match heading(column) {
        "" => (column + 1).to_string(),
        heading => quote(heading),
    };
    let hint = "Give the column of the pages, and no other, the header `url`.";
    match chosen[..] {
        [column] => Ok(column),
        [] => Err(Failure::new("no column holds addresses", hint)),
        [one, other, ..] => {
            Err(Failure::new(format!("columns {} and {} both hold addresses", name(one), name(other)), hint))
        }
    }
}
