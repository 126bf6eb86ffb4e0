//! Reads another matcher's labelled scores: a matrix, or `probe, reference, score` rows.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::{MAX_COMPARISONS, ScoreSet, scores::ProbeScores};
use crate::{
    Error, ErrorKind, Result, fail,
    import::Spellings,
    table::{Header, Row, Table, plain},
};

const PROBE: &[&str] = &["probe subject id", "probe subject", "probe", "probe id", "query", "query id"];
const REFERENCE: &[&str] =
    &["bio ref subject id", "reference subject", "reference", "reference id", "ref", "gallery", "gallery id"];
const SCORE: &[&str] = &["score", "similarity", "distance"];
const SAMPLE: &[&str] = &["sample", "probe sample", "probe key", "capture"];
/// What a spreadsheet's last row or column may be called.
const SUMMARIES: &[&str] = &["total", "totals", "grandtotal", "sum", "mean", "average"];
const SHAPES: &str = "probe, reference, score; or a square matrix; or a matrix with ids above and beside it";

impl ScoreSet {
    /// Reads a file of any of the three shapes.
    pub fn read(path: &Path) -> Result<Self> {
        let is_list = |header: &Header| [PROBE, REFERENCE, SCORE].iter().all(|names| header.has(names));
        let set = match Table::open(path, SHAPES, is_list) {
            Ok(table) => list(table),
            Err(no_list) => Matrix::read(Table::open_matrix(path).map_err(|_| no_list)?)?.into_set(path),
        }?;
        let mut spellings = Spellings::default();
        set.ids.iter().try_for_each(|id| spellings.check(id)).map_err(Error::in_file(path))?;
        Ok(set)
    }
}

/// A score, or NaN where the cell says that there is none.
fn score(row: Row<'_>, column: usize) -> Result<f64> {
    let cell = row.cell(column);
    let is_missing = || matches!(cell, "" | "-") || matches!(&*plain(cell), "na" | "null" | "none");
    row.number(column).or_else(|error| if is_missing() { Ok(f64::NAN) } else { Err(error) })
}

fn count_scores(count: &mut usize, more: usize, row: Row<'_>) -> Result<()> {
    *count += more;
    if *count > MAX_COMPARISONS {
        return Err(row.place(Error::new(ErrorKind::Limit, format!("there are more than {MAX_COMPARISONS} scores"))));
    }
    Ok(())
}

/// Numbers texts in the order that they come.
#[derive(Default)]
struct Numbering {
    texts: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Numbering {
    fn number(&mut self, text: &str) -> u32 {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            self.numbers.insert(text.to_owned(), self.texts.len() as u32);
            self.texts.push(text.to_owned());
            self.texts.len() as u32 - 1
        })
    }
}

fn list(mut table: Table) -> Result<ScoreSet> {
    let [probe, reference, value] = [table.require(PROBE)?, table.require(REFERENCE)?, table.require(SCORE)?];
    let sample = table.column(SAMPLE)?;
    let (mut ids, mut samples, mut count) = (Numbering::default(), Numbering::default(), 0);
    let mut rows = Vec::new();
    while let Some(row) = table.next_row()? {
        count_scores(&mut count, 1, row)?;
        let mut subject = |column| match row.text(column) {
            "" => Err(row.bad_cell(column, "")),
            id => Ok(ids.number(id)),
        };
        let sample = sample.map_or(0, |column| samples.number(row.text(column)));
        rows.try_reserve(1)?;
        rows.push(((subject(probe)?, sample), subject(reference)?, score(row, value)?));
    }
    rows.sort_by_key(|&(probe, reference, _)| (probe, reference));

    let mut probes: Vec<ProbeScores> = Vec::new();
    for rows in rows.chunk_by(|a, b| a.0 == b.0) {
        let first = probes.len();
        // A pair that comes a second time is from the subject's second probe, and so on.
        for repeats in rows.chunk_by(|a, b| a.1 == b.1) {
            for (index, &((subject, _), reference, score)) in (first..).zip(repeats) {
                if index == probes.len() {
                    probes.push(ProbeScores { subject, references: Vec::new(), scores: Vec::new() });
                }
                probes[index].references.push(reference);
                probes[index].scores.push(score);
            }
        }
    }
    Ok(ScoreSet::new(ids.texts, probes))
}

/// A table of numbers, before it is known whether its first row and column are ids.
#[derive(Default)]
struct Matrix {
    first_row: Vec<String>,
    rows: Vec<MatrixRow>,
}

struct MatrixRow {
    label: String,
    /// The label as a score, or why it is not one.
    first: Result<f64>,
    rest: Result<Vec<f64>>,
}

impl Matrix {
    fn read(mut table: Table) -> Result<Self> {
        let (mut matrix, mut count) = (Self::default(), 0);
        while let Some(row) = table.next_row()? {
            count_scores(&mut count, row.width(), row)?;
            if matrix.rows.is_empty() {
                matrix.first_row = (0..row.width()).map(|column| row.text(column).to_owned()).collect();
            }
            let rest = (1..row.width()).map(|column| score(row, column)).collect();
            matrix.rows.push(MatrixRow { label: row.text(0).to_owned(), first: score(row, 0), rest });
        }
        Ok(matrix)
    }

    fn into_set(mut self, path: &Path) -> Result<ScoreSet> {
        let columns = if self.starts_with_header() {
            self.rows.remove(0);
            Some(self.first_row.split_off(1))
        } else if self.rows.iter().all(|row| row.first.is_err()) {
            Some(self.header_above(path)?)
        } else {
            None
        };
        let mut rows = Vec::new();
        for MatrixRow { label, first, rest } in self.rows {
            rows.push(match columns {
                Some(_) => (label, rest?),
                None => ((rows.len() + 1).to_string(), [&[first?][..], &rest?].concat()),
            });
        }
        let width = rows.iter().map(|(_, scores)| scores.len()).max().unwrap_or(0);
        let columns = columns.unwrap_or_else(|| rows.iter().map(|(label, _)| label.clone()).collect());
        if width != columns.len() {
            let (path, height) = (path.display(), rows.len());
            fail!(
                BadInput,
                "{path}: {height} rows of up to {width} scores do not show which are genuine; \
                 write the columns {SHAPES}"
            );
        }

        for (last, side) in [(rows.last().map(|(label, _)| label), "row"), (columns.last(), "column")] {
            if let Some(id) = last.filter(|id| SUMMARIES.contains(&&*plain(id))) {
                let advice = "delete it or, if it is a subject's, rename it";
                fail!(BadInput, "{}: the last {side}, `{id}`, looks like a summary: {advice}", path.display());
            }
        }

        let mut ids = Numbering::default();
        let references: Vec<u32> = columns.iter().map(|id| ids.number(id)).collect();
        if ids.texts.len() < width {
            fail!(BadInput, "{}: two columns have the same id; a subject has one reference", path.display());
        }
        let probes = rows.into_iter().map(|(label, mut scores)| {
            scores.resize(width, f64::NAN);
            ProbeScores { subject: ids.number(&label), references: references.clone(), scores }
        });
        let probes = probes.collect();
        Ok(ScoreSet::new(ids.texts, probes))
    }

    /// Ids that are numbers look like scores, but they all differ, and most of them label rows too.
    fn starts_with_header(&self) -> bool {
        let Some((first, others)) = self.rows.split_first() else { return false };
        let ids: HashSet<&String> = self.first_row.iter().skip(1).collect();
        let is_corner = first.label.is_empty() || first.first.is_err();
        let named = others.iter().filter(|row| ids.contains(&row.label)).count();
        let all_whole = first.rest.iter().flatten().all(|id| id.fract() == 0.0);
        is_corner && all_whole && ids.len() + 1 == self.first_row.len() && 2 * named > others.len()
    }

    /// The columns' ids, where the rows' are text. With none, the columns follow the rows.
    fn header_above(&self, path: &Path) -> Result<Vec<String>> {
        let labels: Vec<String> = self.rows.iter().map(|row| row.label.clone()).collect();
        let heads_a_column = |header: &Header, label: &str| header.find(&[label]).is_some_and(|column| column > 0);
        let is_header = |header: &Header| labels.iter().take(100).filter(|id| heads_a_column(header, id)).count() > 1;
        let Ok(table) = Table::open(path, SHAPES, is_header) else { return Ok(labels) };
        let width = self.rows.iter().flat_map(|row| &row.rest).map(Vec::len).max().unwrap_or(0);
        let mut columns: Vec<String> = (0..width).map(|column| format!("column {}", column + 2)).collect();
        for label in SUMMARIES.iter().map(|&summary| summary.to_owned()).chain(labels) {
            let column = table.column(&[&label])?.and_then(|column| columns.get_mut(column.checked_sub(1)?));
            column.into_iter().for_each(|id| id.clone_from(&label));
        }
        Ok(columns)
    }
}
