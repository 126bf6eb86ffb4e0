//! DET curves, and what is read off them.

use serde::Serialize;

/// The share of comparisons that go wrong under one setting of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    /// Delta, or the threshold.
    pub setting: f64,
    /// The false match rate.
    pub fmr: f64,
    /// The false non-match rate.
    pub fnmr: f64,
}

/// A rule over all its settings, with hindsight: the points are chosen on the data that they describe.
#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    /// The equal error rate: the mean of the two rates at the setting where they are closest. `None` if
    /// no setting is loose enough for them to cross.
    pub eer: Option<f64>,
    /// The same as FVC2000 and pyeer define it: the lower of that mean just before and just after the
    /// crossing. Where scores tie, it is lower than any one threshold makes both rates.
    pub eer_fvc2000: Option<f64>,
    /// For each rate asked for, the loosest setting whose false match rate does not exceed it.
    pub operating_points: Vec<Option<Point>>,
    /// Enough points to draw it, strictest first.
    pub det: Vec<Point>,
}

impl Curve {
    /// From every point, strictest first.
    pub(super) fn new(points: impl Iterator<Item = Point>, rates: &[f64]) -> Self {
        let mut curve =
            Self { eer: None, eer_fvc2000: None, operating_points: vec![None; rates.len()], det: Vec::new() };
        let mut previous: Option<Point> = None;
        for point in points {
            for (operating_point, &rate) in curve.operating_points.iter_mut().zip(rates) {
                // A setting that accepts nobody, as where a rule declines, is no way to operate.
                if point.fmr <= rate && point.fnmr < 1.0 {
                    *operating_point = Some(point);
                }
            }
            if point.fmr == point.fnmr {
                (curve.eer, curve.eer_fvc2000) = (Some(point.fmr), Some(point.fmr));
            } else if let Some(before) = previous.filter(|before| before.fmr < before.fnmr && point.fmr > point.fnmr) {
                let [stricter, looser] = [before, point].map(|point| point.fmr.midpoint(point.fnmr));
                curve.eer = Some(if before.fnmr - before.fmr < point.fmr - point.fnmr { stricter } else { looser });
                curve.eer_fvc2000 = Some(stricter.min(looser));
            }
            if curve.det.last().is_none_or(|drawn| point.fmr > 1.1 * drawn.fmr || point.fnmr < 0.98 * drawn.fnmr) {
                curve.det.push(point);
            }
            previous = Some(point);
        }
        curve.det.extend(previous.filter(|last| curve.det.last() != Some(last)));
        curve
    }
}
