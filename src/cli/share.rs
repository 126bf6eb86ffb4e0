//! Rates, as people type them.

/// Reads 0.001, 1e-3 or 0.1%.
pub fn parse_share(text: &str) -> Result<f64, &'static str> {
    let share = text.strip_suffix('%').map_or(text.parse(), |percent| format!("{}e-2", percent.trim()).parse());
    share.ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("write a share between 0 and 1, such as 0.001 or 0.1%")
}
