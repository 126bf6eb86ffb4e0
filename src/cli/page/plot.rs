//! Lines, bars and marked values on two axes.

use maud::{Markup, Render, html};

use super::{Axis, WIDTH, at, axis::Scale, colour, figure};

const HEIGHT: f64 = 320.0;
const LEFT: f64 = 72.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 46.0;

/// A figure, built one named series at a time. Each takes the next colour and a place in the legend.
/// Put it in `html!`, or call `render`.
pub struct Plot {
    title: String,
    note: String,
    x: Axis,
    y: Axis,
    series: Vec<(String, Shape)>,
}

enum Shape {
    Line(Vec<(f64, f64)>),
    Bars(Vec<(f64, f64, f64)>),
    Mark(f64),
}

impl Plot {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), note: String::new(), x, y, series: Vec::new() }
    }

    /// A line through (x, y) points, with a dot on each if they are few.
    pub fn line(self, name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|&(x, y)| self.x.can_show(x) && self.y.can_show(y)).collect();
        self.with(name, Shape::Line(points))
    }

    /// Bars given as (left, right, height). They are translucent, so histograms can overlap.
    pub fn bars(self, name: impl Into<String>, bars: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        self.with(name, Shape::Bars(bars.into_iter().collect()))
    }

    /// A dashed vertical line.
    pub fn mark(self, name: impl Into<String>, x: f64) -> Self {
        if self.x.can_show(x) { self.with(name, Shape::Mark(x)) } else { self }
    }

    /// A sentence under the figure.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    fn with(mut self, name: impl Into<String>, shape: Shape) -> Self {
        self.series.push((name.into(), shape));
        self
    }
}

impl Render for Plot {
    fn render(&self) -> Markup {
        let corners: Vec<(f64, f64)> = self.series.iter().flat_map(|(_, shape)| shape.corners()).collect();
        let x = self.x.scale(corners.iter().map(|corner| corner.0), LEFT, RIGHT);
        let y = self.y.scale(corners.iter().map(|corner| corner.1), BOTTOM, TOP);
        // A nested drawing clips what it holds; the margin spares dots on the edge.
        let (left, top, width, height) = (LEFT - 4.0, TOP - 4.0, RIGHT - LEFT + 8.0, BOTTOM - TOP + 8.0);
        let drawing = html! {
            (x.draw_across(TOP, BOTTOM)) (y.draw_upright(LEFT, RIGHT))
            svg x=(left) y=(top) width=(width) height=(height) viewBox={ (left) " " (top) " " (width) " " (height) } {
                @for (index, (_, shape)) in self.series.iter().enumerate() {
                    g class=(colour(index)) { (shape.draw(&x, &y)) }
                }
            }
        };
        let legend = html! {
            @for (index, (name, shape)) in self.series.iter().enumerate() {
                li { span class={ (colour(index)) " " (shape.class()) } {} (name) }
            }
        };
        figure(&self.title, HEIGHT, &drawing, &legend, &self.note)
    }
}

impl Shape {
    fn class(&self) -> &'static str {
        match self {
            Self::Line(_) => "line",
            Self::Bars(_) => "bar",
            Self::Mark(_) => "mark",
        }
    }

    /// The points that the axes must hold.
    fn corners(&self) -> Vec<(f64, f64)> {
        match self {
            Self::Line(points) => points.clone(),
            Self::Bars(bars) => bars.iter().flat_map(|&(left, right, height)| [(left, 0.0), (right, height)]).collect(),
            Self::Mark(x) => vec![(*x, f64::NAN)],
        }
    }

    fn draw(&self, x: &Scale, y: &Scale) -> Markup {
        const MOST_DOTS: usize = 25;
        match self {
            Self::Line(points) => {
                let mut places: Vec<_> =
                    points.iter().map(|point| (at(x.place(point.0)), at(y.place(point.1)))).collect();
                places.dedup();
                html! {
                    polyline.line points={ @for (x, y) in &places { (x) "," (y) " " } } {}
                    @if points.len() <= MOST_DOTS { @for (x, y) in &places { circle cx=(x) cy=(y) r="3" {} } }
                }
            }
            Self::Bars(bars) => html! {
                @for &(left, right, height) in bars.iter().filter(|bar| bar.2 > 0.0) {
                    @let (left, right, top) = (x.place_inside(left), x.place_inside(right), y.place_inside(height));
                    rect.bar x=(at(left)) y=(at(top)) width=(at(right - left)) height=(at(BOTTOM - top)) {}
                }
            },
            Self::Mark(value) => {
                html! { line.mark x1=(at(x.place(*value))) x2=(at(x.place(*value))) y1=(TOP) y2=(BOTTOM) {} }
            }
        }
    }
}
