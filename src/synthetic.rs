//! A seeded population of synthetic eyes, in open-iris's shape, for the demo, tests and benchmarks.
//!
//! Never use it as a background: real impostors are nearer to a real subject than these are, so
//! they would stand out from the cohort and be accepted.

use std::f32::consts::TAU;

use fastrand::Rng;

use crate::{Geometry, TemplateBuf};

/// The shape of the templates.
pub const GEOMETRY: Geometry = Geometry::OPEN_IRIS;

const ROWS: usize = 16;
const COLUMNS: usize = 256;
/// Each Gabor filter's centre and width, in cycles round the eye.
const BANDS: [(f32, f32); 2] = [(15.0, 9.0), (44.0, 22.0)];

/// Filter responses with unit variance: for each row, each band's real and imaginary part.
type Texture = Vec<[[f32; COLUMNS]; 4]>;

/// Endless eyes. The same seed, eye and capture always give the same template.
pub struct Population {
    seed: u64,
    /// What all eyes share, which is what lets a wolf resemble many of them.
    common: Texture,
}

impl Population {
    /// The population for a seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, common: texture(&mut Rng::with_seed(seed), 0.9) }
    }

    /// One capture of one eye: turned a little, with noise, eyelids and fragile bits masked.
    pub fn capture(&self, eye: u64, capture: u64) -> TemplateBuf {
        let stream = |index: u64| {
            let key = [self.seed, eye, index].map(u64::to_le_bytes);
            Rng::with_seed(xxhash_rust::xxh3::xxh3_64(key.as_flattened()))
        };
        let rng = &mut stream(u64::MAX);
        let radial = (0.46 + 0.095 * normal(rng)).clamp(0.1, 0.85);
        let droop = -0.17 * (0..4).map(|_| (1.0 - rng.f32()).ln()).sum::<f32>();
        let iris = texture(rng, radial);

        let rng = &mut stream(capture);
        let blurred = rng.f32() < 0.02;
        let noise = if blurred { 2.0 + 8.0 * rng.f32() } else { (0.5 * normal(rng) - 0.55).exp() };
        let turn = (2.5 * normal(rng)).round() as isize;
        let (grain, covered, scale) = (texture(rng, radial), eyelids(rng, droop), noise.hypot(1.0).recip());
        TemplateBuf::from_fn(GEOMETRY, |bit| {
            let (row, column, part) = (bit / 4 / COLUMNS, bit / 4 % COLUMNS, bit % 4);
            let seen = |part: usize| {
                let own = iris[row][part][column.wrapping_add_signed(turn) % COLUMNS];
                (own + 0.17 * self.common[row][part][column] + noise * grain[row][part][column]) * scale
            };
            let strong = seen(part).powi(2) + seen(part ^ 1).powi(2) > 0.88 * 0.88;
            (strong & ((row as f32) < ROWS as f32 - covered[column])).then_some(seen(part) > 0.0)
        })
    }
}

/// Near enough to a standard normal: the sum of four uniform draws.
fn normal(rng: &mut Rng) -> f32 {
    let draws: [u16; 4] = bytemuck::cast(rng.u64(..));
    (draws.into_iter().map(f32::from).sum::<f32>() / 65535.0 - 2.0) * 3f32.sqrt()
}

/// Noise that is correlated by `radial` from row to row, and band-passed along each.
fn texture(rng: &mut Rng, radial: f32) -> Texture {
    let filters = [0, 1, 2, 3].map(|part| gabor(BANDS[part / 2], (part % 2) as f32 * TAU / 4.0));
    let mut line = [0.0; COLUMNS];
    let row = |row: usize| {
        let kept = if row == 0 { 0.0 } else { radial };
        line = line.map(|above| kept * above + (1.0 - kept * kept).sqrt() * normal(rng));
        let twice_round = [line, line];
        filters.each_ref().map(|taps| {
            let mut response = [0.0; COLUMNS];
            for (offset, tap) in taps.iter().enumerate() {
                response.iter_mut().zip(&twice_round.as_flattened()[offset..]).for_each(|(sum, x)| *sum += tap * x);
            }
            response
        })
    };
    (0..ROWS).map(row).collect()
}

fn gabor((centre, width): (f32, f32), phase: f32) -> Vec<f32> {
    let sigma = COLUMNS as f32 / (TAU * width);
    let reach = (3.0 * sigma) as i16;
    let tap = |x: f32| (-0.5 * (x / sigma).powi(2)).exp() * (TAU * centre * x / COLUMNS as f32 - phase).cos();
    let taps: Vec<f32> = (-reach..=reach).map(|x| tap(x.into())).collect();
    let length = taps.iter().map(|tap| tap * tap).sum::<f32>().sqrt();
    taps.into_iter().map(|tap| tap / length).collect()
}

/// The rows that the two lids cover in each column.
fn eyelids(rng: &mut Rng, droop: f32) -> [f32; COLUMNS] {
    let lids = [(64.0, 1.0), (192.0, 0.45)].map(|(centre, size): (f32, f32)| {
        (centre + 4.0 * normal(rng), ROWS as f32 * size * (droop + 0.12 * normal(rng)).max(0.0))
    });
    std::array::from_fn(|column| {
        lids.iter().map(|(centre, depth)| depth * (-0.5 * ((column as f32 - centre) / 27.0).powi(2)).exp()).sum()
    })
}
