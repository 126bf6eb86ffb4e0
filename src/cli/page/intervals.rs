//! Estimates with their intervals, one to a row.

use maud::{Markup, html};
use wolfgate::stats::Interval;

use super::{Axis, WIDTH, at, colour, figure};

const LEFT: f64 = 150.0;
const ROW_HEIGHT: f64 = 24.0;
const LONGEST_LABEL: usize = 20;

pub struct IntervalRow {
    pub label: String,
    pub value: f64,
    pub interval: Interval,
    /// Which of the figure's `kinds` it is, which sets its colour.
    pub kind: usize,
}

/// A figure of intervals. `kinds` names the colours, and each of `marks` is a named vertical line.
pub fn intervals(title: &str, axis: &Axis, rows: &[IntervalRow], kinds: &[&str], marks: &[(&str, f64)]) -> Markup {
    let limits = rows.iter().flat_map(|row| [row.interval.low, row.value, row.interval.high]);
    let x = axis.scale(limits.chain(marks.iter().map(|mark| mark.1)).chain([0.0]), LEFT, WIDTH - 20.0);
    let place = |value: f64| at(x.place_inside(value));
    let bottom = ROW_HEIGHT * rows.len() as f64 + 8.0;
    let drawing = html! {
        (x.draw_across(0.0, bottom))
        @for (index, &(_, value)) in marks.iter().enumerate() {
            line class={ "mark " (colour(kinds.len() + index)) } x1=(place(value)) x2=(place(value)) y1="0" y2=(bottom) {}
        }
        @for (index, row) in rows.iter().enumerate() {
            @let y = ROW_HEIGHT * index as f64 + 16.0;
            text x=(LEFT - 10.0) y=(y + 4.0) text-anchor="end" { title { (row.label) } (shorten(&row.label)) }
            g class=(colour(row.kind)) {
                line.line x1=(place(row.interval.low)) x2=(place(row.interval.high)) y1=(y) y2=(y) {}
                circle cx=(place(row.value)) cy=(y) r="4" {}
            }
        }
    };
    let legend = html! {
        @for (kind, name) in kinds.iter().enumerate().filter(|(kind, _)| rows.iter().any(|row| row.kind == *kind)) {
            li { span class={ "line " (colour(kind)) } {} (name) }
        }
        @for (index, (name, _)) in marks.iter().enumerate() {
            li { span class={ "mark " (colour(kinds.len() + index)) } {} (name) }
        }
    };
    figure(title, bottom + 46.0, &drawing, &legend, "")
}

fn shorten(label: &str) -> String {
    match label.chars().count() {
        ..=LONGEST_LABEL => label.to_owned(),
        _ => label.chars().take(LONGEST_LABEL - 1).chain(['…']).collect(),
    }
}
