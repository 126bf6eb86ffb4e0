//! Numbers and codes, as people read them.

pub use wolfgate::field::report::{percent, percent_range};
use wolfgate::{Geometry, Order, Reason, Rule, import::LeftOut};

/// The most places or files that a sentence names.
const NAMED: usize = 5;

pub fn count(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// To this many significant digits.
pub fn number(value: f64, digits: i32) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-7..1e9 => {
            let text = format!("{value:.*}", (digits - 1 - size.log10().floor() as i32).max(0) as usize);
            if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
        }
        _ => format!("{value:.*e}", digits as usize - 1),
    }
}

pub fn geometry(geometry: Geometry) -> String {
    format!("{geometry} with {} each way", count(geometry.max_shift(), "shift"))
}

pub fn rule(rule: Rule) -> &'static str {
    match rule {
        Rule::Adaptive => "Adaptive (default)",
        Rule::Empirical => "Empirical",
        Rule::Gaussian => "Gaussian",
        Rule::Daugman => "Daugman",
        Rule::Fixed => "Fixed",
    }
}

pub fn order(order: Order) -> &'static str {
    if order == Order::HigherIsCloser { "higher is closer" } else { "lower is closer" }
}

pub fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Undecided => "nothing was decided",
        Reason::Match => "match",
        Reason::NoMatch => "no match",
        Reason::Recapture => "too little usable data, so capture again",
        Reason::Ambiguous => "ambiguous, since another subject is close too",
        Reason::CohortTooSmall => "too few other subjects to set a threshold from (see `wolfgate info`)",
        Reason::ScoresTooCoarse => "the nearest distances are all equal, so no threshold can be set",
    }
}

/// A sentence for each kind of thing that was left out.
pub fn left_out(left_out: &LeftOut) -> Vec<String> {
    let kinds = [
        (left_out.failed_captures, "failed capture", "with under 5% of the bits valid", &left_out.failed_at),
        (left_out.other_files, "file", "holding no templates", &left_out.other_file_names),
    ];
    let sentence = |(total, noun, cause, names): (u64, &str, &str, &Vec<String>)| {
        let more = if total > NAMED as u64 { " and more" } else { "" };
        format!("Not used, {cause}: {} ({}{more}).", count(total, noun), names[..names.len().min(NAMED)].join("; "))
    };
    kinds.into_iter().filter(|kind| kind.0 > 0).map(sentence).collect()
}
