//! Axes: their range, ticks and labels.

use maud::{Markup, html};

use super::at;

/// An axis. Unless it is given a range, it fits the data.
#[derive(Clone, Default)]
pub struct Axis {
    title: String,
    log: bool,
    percent: bool,
    whole: bool,
    range: Option<(f64, f64)>,
}

impl Axis {
    pub fn linear(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Values at or below zero are left out.
    pub fn log(title: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(title) }
    }

    /// Labels 0.25 as 25%.
    pub fn percent(self) -> Self {
        Self { percent: true, ..self }
    }

    /// Puts ticks only on whole numbers.
    pub fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    /// Whatever lies outside is cut off.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    pub(super) fn can_show(&self, value: f64) -> bool {
        self.straighten(value).is_finite()
    }

    fn straighten(&self, value: f64) -> f64 {
        if self.log { value.log10() } else { value }
    }

    /// Lays the axis between two coordinates, so that it holds these values.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>, from: f64, to: f64) -> Scale<'_> {
        let extent = |values: &mut dyn Iterator<Item = f64>| {
            let straight = values.map(|value| self.straighten(value)).filter(|value| value.is_finite());
            straight.map(|value| (value, value)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
        };
        let given = self.range.and_then(|(low, high)| extent(&mut [low, high].into_iter()));
        let (mut low, mut high) = given.or_else(|| extent(&mut { values })).unwrap_or_default();
        if high <= low {
            high = low + low.abs().max(1.0);
        }
        let rough = (high - low) / 7.0;
        let power = 10f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0) * power;
        let step = if self.log || self.whole { round.max(1.0) } else { round };
        if given.is_none() {
            (low, high) = ((low / step).floor() * step, (high / step - 1e-9).ceil() * step);
        }
        Scale { axis: self, low, high, step, from, to }
    }
}

/// An axis laid on a drawing.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    low: f64,
    high: f64,
    step: f64,
    pub from: f64,
    pub to: f64,
}

impl Scale<'_> {
    /// The coordinate of a value. Far outside the range, it is held to what a browser can draw.
    pub fn place(&self, value: f64) -> f64 {
        let share = (self.axis.straighten(value) - self.low) / (self.high - self.low);
        self.from + (self.to - self.from) * if share.is_nan() { -100.0 } else { share.clamp(-100.0, 100.0) }
    }

    /// The coordinate of a value, or of the nearer end.
    pub fn place_inside(&self, value: f64) -> f64 {
        self.place(value).clamp(self.from.min(self.to), self.from.max(self.to))
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let (first, last) = ((self.low / self.step - 1e-9).ceil(), (self.high / self.step + 1e-9).floor());
        (first as i64..=last as i64).map(|index| {
            let straight = index as f64 * self.step;
            let value = if self.axis.log { 10f64.powf(straight) } else { straight };
            (self.place(value), self.label(value, if self.axis.log { value } else { self.step }))
        })
    }

    fn label(&self, value: f64, precision: f64) -> String {
        let (factor, unit) = match precision {
            _ if self.axis.percent => (100.0, "%"),
            _ if value == 0.0 => (1.0, ""),
            1e9.. => (1e-9, "G"),
            1e6.. => (1e-6, "M"),
            1e4.. => (1e-3, "k"),
            _ => (1.0, ""),
        };
        match (-(precision * factor).log10() - 1e-9).ceil().max(0.0) as usize {
            decimals @ ..=5 => format!("{:.decimals$}{unit}", value * factor),
            _ => format!("{:e}{unit}", (value * factor) as f32),
        }
    }

    /// Grid lines from `top` to `bottom`, with the labels and title beneath.
    pub fn draw_across(&self, top: f64, bottom: f64) -> Markup {
        html! {
            @for (x, label) in self.ticks() {
                line.grid x1=(at(x)) x2=(at(x)) y1=(top) y2=(bottom) {}
                text x=(at(x)) y=(bottom + 17.0) text-anchor="middle" { (label) }
            }
            text.axis x=(self.from.midpoint(self.to)) y=(bottom + 38.0) text-anchor="middle" { (self.axis.title) }
        }
    }

    /// Grid lines from `left` to `right`, with the labels and title on the left.
    pub fn draw_upright(&self, left: f64, right: f64) -> Markup {
        html! {
            @for (y, label) in self.ticks() {
                line.grid x1=(left) x2=(right) y1=(at(y)) y2=(at(y)) {}
                text x=(left - 6.0) y=(at(y + 4.0)) text-anchor="end" { (label) }
            }
            text.axis transform="rotate(-90)" x=(-self.from.midpoint(self.to)) y="13" text-anchor="middle" {
                (self.axis.title)
            }
        }
    }
}
