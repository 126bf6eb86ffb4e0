//! A report that is written once, and shown as text or as a page.

use std::path::Path;

use maud::{Markup, html};
use serde::Serialize;
use wolfgate::Result;

use crate::{
    output::{self, Output},
    page,
};

const LINE_WIDTH: usize = 100;

pub enum Block {
    Heading(String),
    /// The findings that matter most.
    Verdict(Vec<String>),
    Paragraph(String),
    Table(Vec<Vec<String>>),
    Figures(Vec<Markup>),
    /// Detail that would crowd a terminal.
    OnPage(Vec<Block>),
}

impl Block {
    /// A table from its titles and rows.
    pub fn table(titles: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self::Table([titles.iter().map(|&title| title.into()).collect()].into_iter().chain(rows).collect())
    }

    fn text(&self) -> Option<String> {
        match self {
            Self::Heading(text) => Some(format!("{text}\n{}\n", "-".repeat(text.chars().count()))),
            Self::Verdict(sentences) => Some(sentences.iter().map(|sentence| wrap(sentence)).collect()),
            Self::Paragraph(text) => Some(wrap(text)),
            Self::Table(rows) => Some(output::table(rows)),
            Self::Figures(_) | Self::OnPage(_) => None,
        }
    }

    fn markup(&self) -> Markup {
        match self {
            Self::Heading(text) => html! { h2 { (text) } },
            Self::Verdict(sentences) => html! { div.verdict { @for sentence in sentences { p { (sentence) } } } },
            Self::Paragraph(text) => html! { p { (text) } },
            Self::Table(rows) => page::table(rows),
            Self::Figures(figures) => page::gallery(figures.iter().cloned()),
            Self::OnPage(blocks) => markup(blocks),
        }
    }
}

fn markup(blocks: &[Block]) -> Markup {
    html! { @for block in blocks { (block.markup()) } }
}

fn wrap(paragraph: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for word in paragraph.split(' ') {
        let width = word.chars().count();
        if column > 0 {
            column = if column + width > LINE_WIDTH { 0 } else { column };
            text.push(if column == 0 { '\n' } else { ' ' });
        }
        text += word;
        column += width + 1;
    }
    text + "\n"
}

/// Prints the report, and writes the page if one was asked for.
pub fn show(
    output: &Output,
    report: &impl Serialize,
    title: &str,
    blocks: &[Block],
    page: Option<&Path>,
) -> Result<()> {
    // A page that cannot be written must not cost the result, and JSON must stay one value.
    let written = page.map_or(Ok(()), |path| page::write(path, title, &markup(blocks)));
    if written.is_ok() || !output.json {
        output.print(report, || blocks.iter().filter_map(Block::text).collect::<Vec<_>>().join("\n"))?;
    }
    written
}
