//! Numbers as different countries write them. An error is the end of a sentence about the cell.

pub const NOT_A_NUMBER: &str = "is not a number";
const AMBIGUOUS: &str =
    "could be a decimal or thousands: write it without a thousands separator or with other decimals";

/// Marks that only ever separate thousands.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

pub fn real(cell: &str, separator: u8) -> Result<f64, &'static str> {
    if let Ok(number) = cell.parse() {
        return Ok(number);
    }
    match (read(cell, '.'), read(cell, ',')) {
        // Spreadsheets separate with semicolons where the comma is the decimal mark.
        (_, Some(number)) if separator == b';' => Ok(number),
        (Some(one), Some(other)) if one != other => Err(AMBIGUOUS),
        (Some(number), _) | (_, Some(number)) => Ok(number),
        (None, None) => Err(NOT_A_NUMBER),
    }
}

pub fn whole(cell: &str, separator: u8) -> Result<u64, &'static str> {
    const LARGEST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    if let Ok(count) = cell.parse() {
        return Ok(count);
    }
    let readings = [read(cell, '.'), read(cell, ',')];
    let count = match readings.map(|reading| reading.filter(|number| number.fract() == 0.0)) {
        [Some(count), _] if separator == b',' && cell.contains(',') => count,
        [Some(one), Some(other)] if one != other => return Err(AMBIGUOUS),
        [Some(count), _] | [_, Some(count)] => count,
        [None, None] if readings == [None, None] => return Err(NOT_A_NUMBER),
        [None, None] => return Err("is not a whole number"),
    };
    match count {
        ..0.0 => Err("is negative"),
        LARGEST_EXACT.. => Err("is too large"),
        _ => Ok(count as u64),
    }
}

/// The number, if `decimal` is its decimal mark and any other marks stand between thousands.
fn read(cell: &str, decimal: char) -> Option<f64> {
    let cell = cell.replace('−', "-");
    let (integer, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
    let groups: Vec<&str> = integer.split(|mark| matches!(mark, '.' | ',') || SPACERS.contains(&mark)).collect();
    if let [first, middle @ .., last] = groups.as_slice() {
        let first = first.trim_start_matches(['-', '+']);
        // India groups by twos above the first thousand.
        let regular = last.len() == 3 && middle.iter().all(|group| matches!(group.len(), 2 | 3));
        if !regular || !matches!(first.len(), 1..=3) || first.starts_with('0') {
            return None;
        }
    }
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{}{point}{fraction}", groups.concat()).parse().ok()
}
