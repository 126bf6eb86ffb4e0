//! Columns that hold one of a few words.

use crate::{
    Result,
    field::{Outcome, Presenter},
    table::{Header, Row, Table, plain},
};

/// Each value with its spellings, of which the first is the one that we write.
type Words<T> = &'static [(T, &'static [&'static str])];

pub const OUTCOMES: Words<Outcome> = &[
    (Outcome::Accepted, &["accepted", "accept", "match", "matched", "success", "pass", "passed", "ok", "granted"]),
    (
        Outcome::Rejected,
        &["rejected", "reject", "no match", "non-match", "failure", "fail", "failed", "deny", "denied"],
    ),
    (Outcome::NotAcquired, &["not acquired", "fta", "failure to acquire", "failed to acquire", "recapture"]),
    (Outcome::Enrolled, &["enrolled"]),
    (
        Outcome::NotEnrolled,
        &["not enrolled", "fte", "failure to enrol", "failure to enroll", "failed to enrol", "failed to enroll"],
    ),
];

pub const PRESENTERS: Words<Presenter> = &[
    (Presenter::Genuine, &["genuine", "mated"]),
    (Presenter::Impostor, &["impostor", "imposter", "impostor test", "non-mated"]),
    (Presenter::Unknown, &["unknown", ""]),
];

const YES: &[&str] = &["yes", "y", "true", "1"];
const NO: &[&str] = &["no", "n", "false", "0"];

/// A column's names, and what yes and no mean under them. Under `result` they would be a guess.
type Column<T> = (&'static [&'static str], Words<T>);

const OUTCOME_COLUMNS: &[Column<Outcome>] = &[
    (&["result", "outcome", "decision"], &[]),
    (&["accepted", "success", "match", "matched"], &[(Outcome::Accepted, YES), (Outcome::Rejected, NO)]),
    (&["rejected", "failed", "failure"], &[(Outcome::Rejected, YES), (Outcome::Accepted, NO)]),
    (&["status"], &[]),
];

const PRESENTER_COLUMNS: &[Column<Presenter>] = &[
    (&["kind", "presenter", "attempt type", "attempt kind", "truth", "ground truth"], &[]),
    (&["genuine", "is genuine", "mated"], &[(Presenter::Genuine, YES), (Presenter::Impostor, NO)]),
    (&["impostor", "is impostor"], &[(Presenter::Impostor, YES), (Presenter::Genuine, NO)]),
    (&["type"], &[]),
];

pub fn has_outcome(header: &Header) -> bool {
    OUTCOME_COLUMNS.iter().any(|(names, _)| header.has(names))
}

pub fn spelling<T: PartialEq>(words: Words<T>, value: T) -> &'static str {
    words.iter().find(|(known, _)| *known == value).map_or("", |(_, spellings)| spellings[0])
}

pub struct WordColumn<T: 'static> {
    column: usize,
    words: Words<T>,
    answers: Words<T>,
    /// Cells as this file writes them, since a file uses few.
    met: Vec<(String, T)>,
}

impl WordColumn<Outcome> {
    pub fn outcomes(table: &Table) -> Result<Self> {
        match Self::find(table, OUTCOME_COLUMNS, OUTCOMES)? {
            Some(column) => Ok(column),
            None => crate::fail!(BadInput, "no column is named `result`"),
        }
    }
}

impl WordColumn<Presenter> {
    pub fn presenters(table: &Table) -> Result<Option<Self>> {
        Self::find(table, PRESENTER_COLUMNS, PRESENTERS)
    }
}

impl<T: Copy> WordColumn<T> {
    fn find(table: &Table, columns: &[Column<T>], words: Words<T>) -> Result<Option<Self>> {
        for &(names, answers) in columns {
            if let Some(column) = table.column(names)? {
                return Ok(Some(Self { column, words, answers, met: Vec::new() }));
            }
        }
        Ok(None)
    }

    pub fn read(&mut self, row: Row) -> Result<T> {
        const MOST_REMEMBERED: usize = 16;
        let cell = row.cell(self.column);
        if let Some(&(_, value)) = self.met.iter().find(|(met, _)| met == cell) {
            return Ok(value);
        }
        let word = match row.count(self.column) {
            Ok(number) => number.to_string(),
            Err(_) if cell.contains(|letter: char| letter.is_ascii_digit()) => cell.to_owned(),
            Err(_) => plain(cell),
        };
        let spells = |spellings: &[&str]| spellings.iter().any(|spelling| plain(spelling) == word);
        let Some(&(value, _)) = self.answers.iter().chain(self.words).find(|(_, spellings)| spells(spellings)) else {
            let known: Vec<&str> = self.answers.iter().chain(self.words).map(|(_, spellings)| spellings[0]).collect();
            let is_answer = spells(YES) || spells(NO);
            let advice =
                if is_answer { "; yes and no, or 1 and 0, need a column named for what yes means" } else { "" };
            return Err(row.bad_cell(self.column, format_args!("is not one of: {}{advice}", known.join(", "))));
        };
        if self.met.len() < MOST_REMEMBERED {
            self.met.push((cell.to_owned(), value));
        }
        Ok(value)
    }
}
