//! Self-contained HTML pages: no scripts, and nothing fetched. `maud` escapes all text.

mod axis;
mod intervals;
mod plot;

use std::{
    fs,
    io::{self, Read},
    path::Path,
};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use wolfgate::{Error, Result, fail};

pub use self::{
    axis::Axis,
    intervals::{IntervalRow, intervals},
    plot::Plot,
};

/// Writes a page. It replaces an earlier page, but no other file.
pub fn write(path: &Path, title: &str, body: &Markup) -> Result<()> {
    let page = html! {
        (DOCTYPE)
        html lang="en-GB" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { h1 { (title) } (body) footer { "Made by wolfgate " (env!("CARGO_PKG_VERSION")) } }
        }
    };
    if path.is_file() && !holds_a_page(path).map_err(Error::in_file(path))? {
        fail!(FileExists, "{}: the file exists and is not a page, so it is not replaced", path.display());
    }
    fs::write(path, page.into_string()).map_err(Error::in_file(path))
}

fn holds_a_page(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    fs::File::open(path)?.take(DOCTYPE.0.len() as u64).read_to_end(&mut start)?;
    Ok(start.is_empty() || start.eq_ignore_ascii_case(DOCTYPE.0.as_bytes()))
}

/// The same rows as [`crate::output::table`] takes: the first is the header.
pub fn table(rows: &[Vec<String>]) -> Markup {
    html! {
        div.scroll { table {
            @for (index, row) in rows.iter().enumerate() {
                tr { @for cell in row { @if index == 0 { th { (cell) } } @else { td { (cell) } } } }
            }
        } }
    }
}

/// Figures side by side, as far as the window allows.
pub fn gallery(figures: impl IntoIterator<Item = Markup>) -> Markup {
    html! { div.gallery { @for figure in figures { (figure) } } }
}

/// The width of every drawing, in its own units.
const WIDTH: f64 = 520.0;

/// A drawing with its title above, and its legend and note below.
fn figure(title: &str, height: f64, drawing: &Markup, legend: &Markup, note: &str) -> Markup {
    html! {
        figure {
            h3 { (title) }
            svg viewBox={ "0 0 " (WIDTH) " " (height) } role="img" aria-label=(title) { (drawing) }
            ul.legend { (legend) }
            @if !note.is_empty() { figcaption { (note) } }
        }
    }
}

/// The class of the nth colour in the style sheet.
fn colour(index: usize) -> String {
    format!("colour{}", index % 7)
}

/// A coordinate, to a tenth of a unit.
fn at(coordinate: f64) -> String {
    format!("{coordinate:.1}")
}
