//! The definitions, written for reading and not for speed.

use statrs::distribution::{ContinuousCDF, Normal};
use wolfgate::{Geometry, Rule, TemplateBuf};

/// The raw and the normalised distance.
pub fn distances(geometry: Geometry, probe: &TemplateBuf, reference: &TemplateBuf) -> (f64, f64) {
    let (row_bits, reach) = (geometry.row_bits(), geometry.max_shift() as isize);
    let (mut raw, mut normalised) = (f64::INFINITY, f64::INFINITY);
    for shift in -reach..=reach {
        let (mut d, mut n) = (0.0, 0.0);
        for bit in 0..geometry.bits() {
            let along = (bit as isize + shift * geometry.bits_per_cell() as isize).rem_euclid(row_bits as isize);
            let turned = bit / row_bits * row_bits + along as usize;
            if let (Some(a), Some(b)) = (probe.view().bit(bit), reference.view().bit(turned)) {
                (d, n) = (d + f64::from(a != b), n + 1.0);
            }
        }
        if n > 0.0 {
            raw = raw.min(d / n);
            normalised = normalised.min(0.5 - (0.5 - d / n) * (n / (geometry.bits() as f64 * 911.0 / 2048.0)).sqrt());
        }
    }
    (raw, normalised)
}

pub fn mean_and_spread(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt())
}

/// The threshold and entropy of a rule that uses a cohort, or `None` where it declines.
pub fn threshold(rule: Rule, delta: f64, cohort: &[f64]) -> Option<(f64, f64)> {
    let mut d: Vec<f64> = cohort.iter().copied().filter(|distance| distance.is_finite()).collect();
    d.sort_by(f64::total_cmp);
    let c = d.len();
    if c < 30 || d[0] == d[c - 1] {
        return None;
    }
    let m = (delta * (c + 1) as f64 - 1e-9).ceil() as usize - 1;
    let u = d[(c + 1).isqrt().max((c / 3).min(16))];
    let below = d.iter().filter(|&&distance| distance < u);
    let (k, s) = (below.clone().count() as f64, below.map(|distance| u - distance).sum::<f64>());
    let (e, (mean, sigma)) = (std::f64::consts::E, mean_and_spread(&d));
    let t = u - s * (((k + 1.0) / ((c + 1) as f64 * delta)).powf(1.0 / k) - 1.0).max(0.0);
    match rule {
        Rule::Adaptive if k == 0.0 => None,
        Rule::Adaptive => Some((if m == 0 { d[0].min(t) } else { d[0].max(d[m - 1].min(t)) }, (e * s / k).log2())),
        Rule::Empirical => (m > 0).then(|| (d[m - 1], (e * s / k).log2())),
        _ => Some((
            mean + Normal::standard().inverse_cdf(delta) * sigma,
            ((std::f64::consts::TAU * e).sqrt() * sigma).log2(),
        )),
    }
}

pub fn without<T: Copy>(values: &[T], index: usize) -> Vec<T> {
    [&values[..index], &values[index + 1..]].concat()
}
