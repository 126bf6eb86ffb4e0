//! Keeps users' text from being taken for a formula.

use std::borrow::Cow;

/// Text for a CSV cell, with an apostrophe before it if a spreadsheet would run it or a reader would
/// trim it. [`Row::text`](super::Row::text) gives the text back exactly. Write it with
/// [`csv::QuoteStyle::NonNumeric`] or `Always`: a spreadsheet may split at a separator other than yours.
pub fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The text that `guard` turned into this cell, if it did.
#[inline]
pub(super) fn guarded_text(cell: &str) -> Option<&str> {
    cell.strip_prefix('\'').filter(|text| needs_guard(text))
}

/// Looks past apostrophes, so that text which only looks guarded is guarded again and `'t Hooft` is not.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) || text.trim() != text
}
